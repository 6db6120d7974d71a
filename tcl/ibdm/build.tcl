# ibdmsh's commands: making, cabling and deleting objects.

::ibdm::command new_IBFabric {} {
    variable fabric
    for {set index 1} {[info exists fabric(fabric:$index)]} {incr index} {}
    set f fabric:$index
    set fabric($f) {minLid 0 maxLid 0 lmc 0 hops none}
    foreach kind {system node port} {
        set ::ibdm::named($f,$kind) {}
        set ::ibdm::byGuid($f,$kind) {}
    }
    set ::ibdm::byLid($f) {}
    return $f
}

::ibdm::command delete_IBFabric f {
    get fabric $f
    dropTables $f
    changed $f
    foreach kind {system sysport node port} {
        array unset ::ibdm::$kind [handleFor $kind $f *]
    }
    array unset ::ibdm::slots [handleFor node $f *]
    array unset ::ibdm::named $f,*
    array unset ::ibdm::byGuid $f,*
    dropTracker $f
    unset ::ibdm::fabric($f) ::ibdm::byLid($f)
}

proc ::ibdm::addSystem {f name type {config ""}} {
    set s [handleFor system $f $name]
    if {![info exists ::ibdm::system($s)]} {
        set ::ibdm::system($s) [dict create name $name type $type config $config \
            guid $::ibdm::noGuid p_fabric $f nodes {} plugs {}]
        dict set ::ibdm::named($f,system) $name $s
    }
    return $s
}

proc ::ibdm::addNode {f name s type count} {
    set n [handleFor node $f $name]
    if {![info exists ::ibdm::node($n)]} {
        set ::ibdm::node($n) [dict create name $name type $type numPorts $count p_system $s \
            p_fabric $f guid $::ibdm::noGuid devId 0 revId 0 vendId 0 attributes "" rank 255]
        set ::ibdm::slots($n) [lrepeat [expr {$count + 1}] {}]
        dict set ::ibdm::named($f,node) $name $n
        dict set ::ibdm::system($s) nodes $name $n
    }
    return $n
}

proc ::ibdm::addPort {n number} {
    if {[set p [IBNode_getPort $n $number]] eq ""} {
        set p port[string range $n 4 end]/$number
        set ::ibdm::port($p) [list num $number p_node $n p_remotePort "" p_sysPort "" base_lid 0 \
            guid 0x0000000000000000 width 4x speed 2.5 counter1 0]
        lset ::ibdm::slots($n) $number $p
    }
    return $p
}

proc ::ibdm::addPlug {s label p} {
    set plug sysport[string range $s 6 end]:$label
    if {![info exists ::ibdm::sysport($plug)]} {
        set ::ibdm::sysport($plug) [dict create name $label p_system $s p_nodePort $p p_remoteSysPort ""]
        dict set ::ibdm::system($s) plugs $label $plug
        if {$p ne ""} {
            dict set ::ibdm::port($p) p_sysPort $plug
        }
    }
    return $plug
}

# Points a port, and its plug, at a peer or at none.
proc ::ibdm::point {p peer} {
    variable port
    dict set port($p) p_remotePort $peer
    set plug [dict get $port($p) p_sysPort]
    if {$plug ne ""} {
        dict set ::ibdm::sysport($plug) p_remoteSysPort \
            [expr {$peer eq "" ? "" : [dict get $port($peer) p_sysPort]}]
    }
}

proc ::ibdm::link {a b width speed} {
    variable port
    foreach {p peer} [list $a $b $b $a] {
        set old [dict get $port($p) p_remotePort]
        if {$old ne "" && $old ne $peer} {
            say "-W- Disconnecting [IBPort_getName $p] from [IBPort_getName $old]"
            point $old ""
        }
        point $p $peer
        dict set port($p) width $width
        dict set port($p) speed $speed
    }
}

::ibdm::command IBPort_connect {a b {width 4x} {speed 2.5}} {
    get port $a
    get port $b
    if {$a eq $b || [fabricOf $a] ne [fabricOf $b]} {
        throw {IBDM VALUE} "a cable joins two ports of one fabric, not $a and $b"
    }
    link $a $b [readWidth $width] [readSpeed $speed]
    changed [fabricOf $a]
}

::ibdm::command IBPort_disconnect p {
    set peer [IBPort_p_remotePort_get $p]
    if {$peer eq ""} {
        say "-W- [IBPort_getName $p] is not connected"
        return 1
    }
    point $p ""
    if {[IBPort_p_remotePort_get $peer] eq $p} {
        point $peer ""
    }
    changed [fabricOf $p]
    return 0
}

::ibdm::command IBSysPort_connect {a b {width UNKNOWN} {speed 2.5}} {
    IBPort_connect [IBSysPort_p_nodePort_get $a] [IBSysPort_p_nodePort_get $b] $width $speed
}

::ibdm::command IBSysPort_disconnect plug {
    set p [IBSysPort_p_nodePort_get $plug]
    expr {$p eq "" ? 1 : [IBPort_disconnect $p]}
}

::ibdm::command new_IBSystem {name f type} {
    if {[IBFabric_getSystem $f $name] ne ""} {
        throw {IBDM VALUE} "there is a system '$name' already"
    }
    changed $f
    addSystem $f $name $type
}

::ibdm::command IBFabric_makeGenericSystem {f name} {
    get fabric $f
    changed $f
    addSystem $f $name Generic
}

::ibdm::command IBFabric_makeSystem {f name type} {
    if {[IBFabric_getSystem $f $name] eq ""} {
        guarded {importFrom $f importDesign {ibfab new} [list add-system $name $type]}
    }
    IBFabric_getSystem $f $name
}

::ibdm::command new_IBNode {name f s type count} {
    get fabric $f
    get system $s
    if {[readInteger $count] < 1 || $count > 254} {
        throw {IBDM VALUE} "a node has 1 to 254 ports, not $count"
    }
    changed $f
    addNode $f $name $s [readInteger $type] [readInteger $count]
}

::ibdm::command IBFabric_makeNode {f name s type count} {
    set n [new_IBNode $name $f $s $type $count]
    for {set number 1} {$number <= [IBNode_numPorts_get $n]} {incr number} {
        addPort $n $number
    }
    return $n
}

::ibdm::command IBNode_makePort {n number} {
    if {[readInteger $number] >= 1 && $number <= [IBNode_numPorts_get $n]} {
        return [addPort $n [readInteger $number]]
    }
    complain "[IBNode_name_get $n] has no port $number"
    return
}

::ibdm::command new_IBPort {n number} {
    IBNode_makePort $n $number
}

::ibdm::command new_IBSysPort {label s} {
    get system $s
    addPlug $s $label ""
}

::ibdm::command IBFabric_addCable {f type1 name1 label1 type2 name2 label2 {width 4x} {speed 2.5}} {
    set ends {}
    foreach {type name label} [list $type1 $name1 $label1 $type2 $name2 $label2] {
        set s [IBFabric_makeSystem $f $name $type]
        if {$s eq ""} return
        lappend ends [IBSystem_getSysPortNodePortByName $s $label]
        if {[lindex $ends end] eq ""} {
            complain "System $name has no plug $label"
            return
        }
    }
    foreach p $ends other [lreverse $ends] {
        set peer [IBPort_p_remotePort_get $p]
        if {$peer ni [list "" $other]} {
            complain "Port:[IBPort_getName $p] already connected to:[IBPort_getName $peer]"
            return
        }
    }
    IBPort_connect {*}$ends $width $speed
}

::ibdm::command IBFabric_setLidPort {f lid p} {
    variable fabric
    get fabric $f
    get port $p
    if {[set lid [readInteger $lid]] <= 0} return
    dict set ::ibdm::byLid($f) $lid $p
    forgetPaths
    dict set fabric($f) maxLid [expr {max([IBFabric_maxLid_get $f], $lid)}]
    return
}

# A discovered node. It is named after its host if it has one, else after its system's GUID.
proc ::ibdm::addChip {f type count systemGuid guid vendor device revision host index} {
    variable node
    set n [IBFabric_getNodeByGuid $f $guid]
    if {$n ne ""} {return $n}
    set name $host
    if {$host eq ""} {
        set name S[string range [readGuid $systemGuid] 2 end]
    }
    set s [addSystem $f $name Generic]
    if {$host eq "" || $type eq "SW"} {
        set index [expr {[dict size [dict get $::ibdm::system($s) nodes]] + 1}]
    }
    # Two nodes with one description stay two nodes.
    while {[IBFabric_getNode $f $name/U$index] ne ""} {incr index}
    set n [IBFabric_makeNode $f $name/U$index $s [expr {$type eq "SW" ? 2 : 1}] $count]
    setGuid system $s $systemGuid
    setGuid node $n $guid
    set node($n) [dict replace $node($n) vendId [readInteger $vendor] devId [readInteger $device] \
        revId [readInteger $revision] attributes [expr {$host eq "" ? "" : "host=$host"}]]
    return $n
}

# One end of a discovered link. Where the link leaves the box, the port gets a plug.
proc ::ibdm::addEnd {f n number guid lid external} {
    set p [addPort $n $number]
    setGuid port $p $guid
    dict set ::ibdm::port($p) base_lid $lid
    for {set offset 0} {$lid && $offset < 1 << [IBFabric_lmc_get $f]} {incr offset} {
        IBFabric_setLidPort $f [expr {$lid + $offset}] $p
    }
    if {$external} {
        set chip [lindex [split $n /] end]
        set alone [expr {$chip eq "U1" && ![isSwitch $n] && [IBNode_attributes_get $n] ne ""}]
        addPlug [IBNode_p_system_get $n] [expr {$alone ? "" : "$chip/"}]P$number $p
    }
    return $p
}

::ibdm::command IBFabric_addLink {f args} {
    if {[llength $args] < 24 || [llength $args] > 26} {
        throw {IBDM VALUE} "wrong # args: should be \"IBFabric_addLink FABRIC END END ?WIDTH?\
            ?SPEED?\", with 12 words for each END"
    }
    set external [expr {[readGuid [lindex $args 2]] ne [readGuid [lindex $args 14]]}]
    set ends [lmap {type count systemGuid guid portGuid vendor device revision host index lid number} \
            [lrange $args 0 23] {
        set n [addChip $f $type $count $systemGuid $guid $vendor $device $revision $host $index]
        if {[IBNode_makePort $n $number] eq ""} {return 1}
        addEnd $f $n [readInteger $number] $portGuid [readInteger $lid] $external
    }]
    IBPort_connect {*}$ends {*}[lrange $args 24 end]
    return 0
}

proc ::ibdm::unlist {kind handle} {
    set f [fabricOf $handle]
    setGuid $kind $handle 0
    dict unset ::ibdm::named($f,$kind) [regsub {^[^:]*:[^:]*:} $handle {}]
    unset ::ibdm::${kind}($handle)
}

::ibdm::command delete_IBSysPort plug {
    set fields [get sysport $plug]
    dict with fields {}
    if {$p_remoteSysPort ne ""} {
        IBSysPort_disconnect $plug
    }
    if {$p_nodePort ne ""} {
        dict set ::ibdm::port($p_nodePort) p_sysPort ""
    }
    dict unset ::ibdm::system($p_system) plugs $name
    unset ::ibdm::sysport($plug)
    changed [fabricOf $plug]
}

::ibdm::command delete_IBNode n {
    variable byLid
    set f [IBNode_p_fabric_get $n]
    foreach {p - -} [linksOf $n] {
        IBPort_disconnect $p
    }
    foreach p [portsOf $n] {
        if {[IBPort_p_sysPort_get $p] ne ""} {
            delete_IBSysPort [IBPort_p_sysPort_get $p]
        }
        if {[IBPort_base_lid_get $p]} {
            set byLid($f) [dict filter $byLid($f) script {- owner} {expr {$owner ne $p}}]
        }
        unlist port $p
    }
    dict unset ::ibdm::system([IBNode_p_system_get $n]) nodes [regsub {^[^:]*:[^:]*:} $n {}]
    dropSwitchTable $n
    unset ::ibdm::slots($n)
    unlist node $n
}

# Its nodes go with it: ibdm leaves them pointing at freed memory.
::ibdm::command delete_IBSystem s {
    foreach n [dict values [dict get [get system $s] nodes]] {
        delete_IBNode $n
    }
    foreach plug [dict values [dict get [get system $s] plugs]] {
        delete_IBSysPort $plug
    }
    unlist system $s
}
