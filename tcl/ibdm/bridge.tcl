# ibdmsh's commands: carrying fabrics from ibfab and to it.

namespace eval ::ibdm {
    variable speeds {
        SDR 2.5 DDR 5 QDR 10 FDR10 FDR10 FDR 14 EDR 25 HDR 50 NDR 100 XDR 200 unknown UNKNOWN
    }
    variable knownFolders {}
    # By fabric: a dict of ibfab's `fabric`, the `shift` of its LIDs, and maybe its `routing`.
    variable twin
}

proc ::ibdm::changed {f} {
    variable twin
    forgetPaths
    if {[info exists twin($f)]} {
        [dict get $twin($f) fabric] destroy
        unset twin($f)
        array unset ::ibdm::upDown [handleFor node $f *]
    }
}

# Scripts set IBDM_IBNL_PATH as they run.
proc ::ibdm::noticeFolders {} {
    variable knownFolders
    if {![info exists ::env(IBDM_IBNL_PATH)] || $::env(IBDM_IBNL_PATH) eq $knownFolders} return
    set knownFolders $::env(IBDM_IBNL_PATH)
    foreach folder [split $knownFolders :] {
        if {[file isdirectory $folder]} {
            ibfab catalogue $folder
        }
    }
}

# `maker` gives a fabric of ibfab, to which `edit` is applied.
proc ::ibdm::importFrom {f importer maker {edit ""}} {
    get fabric $f
    noticeFolders
    set source [{*}$maker]
    try {
        if {$edit ne ""} {
            $source {*}$edit
        }
        foreach finding [$source findings] {
            say "-W- [dict get $finding message]"
        }
        changed $f
        {*}$importer $f $source
    } finally {
        $source destroy
    }
}

proc ::ibdm::importRate {width speed} {
    list [expr {$width ? "${width}x" : "UNKNOWN"}] [dict get $::ibdm::speeds $speed]
}

# A port exists if it has a plug or a link.
proc ::ibdm::importDesign {f source} {
    variable node
    variable port
    foreach {name type config} [$source systems -fields {name type config}] {
        set systems($name) [addSystem $f $name $type $config]
    }
    foreach {name system kind count device attributes} \
            [$source nodes -fields {name system kind port_count device_id attributes}] {
        set n [addNode $f $name $systems($system) [expr {$kind eq "switch" ? 2 : 1}] $count]
        set node($n) [dict replace $node($n) devId $device attributes $attributes]
        set nodes($name) $n
    }
    foreach {system name number label width speed} \
            [$source ports -plug ?* -fields {system node number plug width speed}] {
        set p [addPort $nodes($name) $number]
        addPlug $systems($system) $label $p
        if {$width && ($width != 4 || $speed ne "SDR") && [dict get $port($p) p_remotePort] eq ""} {
            lassign [importRate $width $speed] width speed
            set port($p) [dict replace $port($p) width $width speed $speed]
        }
    }
    foreach {name number peer peerNumber width speed} \
            [$source links -fields {node number peer_node peer_number width speed}] {
        link [addPort $nodes($name) $number] [addPort $nodes($peer) $peerNumber] \
            {*}[importRate $width $speed]
    }
}

# In ibdm the cables of a .cables file have no rate.
proc ::ibdm::importCables {f source} {
    importDesign $f $source
    foreach {name number} [$source ports -linked 1 -rate_assumed 1 -plug ?* -fields {node number}] {
        set p [IBNode_getPort [IBFabric_getNode $f $name] $number]
        set ::ibdm::port($p) [dict replace $::ibdm::port($p) width UNKNOWN speed UNKNOWN]
    }
}

# ibdm numbers the chips of a box in the order in which a subnet.lst first mentions them. Gives
# that order, as a dict by GUID; it is empty for another kind of file.
proc ::ibdm::firstMentions {path} {
    if {![file isfile $path]} return
    set channel [open $path rb]
    set text [try {read $channel} finally {close $channel}]
    set order {}
    for {set at 0} {[set at [string first NodeGUID: $text $at]] >= 0} {incr at} {
        dict set order 0x[string tolower [string range $text $at+9 $at+24]] {}
    }
    return $order
}

proc ::ibdm::importDump {path f source} {
    set records [firstMentions $path]
    foreach {guid name} [$source nodes -fields {guid name}] {
        dict lappend records $guid $name
    }
    foreach name [concat {*}[dict values $records]] {
        set fields [$source node $name]
        dict with fields {}
        if {$kind eq "switch" || ![regexp {^(\S+) HCA-0*(\d+)} $description -> host index]} {
            lassign {"" 0} host index
        }
        set nodes($name) [addChip $f [expr {$kind eq "switch" ? "SW" : "CA"}] $port_count \
            $system_guid $guid $vendor_id $device_id $revision $host $index]
        set boxes($name) $system_guid
    }
    foreach {name number guid lid peer} [$source ports -linked 1 -fields {node number guid lid peer_node}] {
        addEnd $f $nodes($name) $number $guid $lid [expr {$boxes($name) ne $boxes($peer)}]
    }
    foreach {name number peer peerNumber width speed} \
            [$source links -fields {node number peer_node peer_number width speed}] {
        link [addPort $nodes($name) $number] [addPort $nodes($peer) $peerNumber] \
            {*}[importRate $width [expr {$speed eq "unknown" ? "SDR" : $speed}]]
    }
}

# What ibfab calls a node: "system/chip".
proc ::ibdm::nameInIbfab {n} {
    set system [IBSystem_name_get [IBNode_p_system_get $n]]/
    set name [IBNode_name_get $n]
    if {[string first $system $name] == 0} {return $name}
    return $system$name
}

proc ::ibdm::portInIbfab {p} {
    return [nameInIbfab [IBPort_p_node_get $p]]/P[IBPort_num_get $p]
}

# The ports that hold LIDs, by first LID. One stands for all those of a switch.
proc ::ibdm::owners {f} {
    set owners {}
    foreach n [dict values $::ibdm::named($f,node)] {
        foreach p [portsOf $n] {
            set lid [IBPort_base_lid_get $p]
            if {!$lid} continue
            if {[dict exists $owners $lid]} {
                throw {IBFAB USAGE} "[IBPort_getName $p] and\
                    [IBPort_getName [dict get $owners $lid]] both have LID $lid"
            }
            dict set owners $lid $p
            if {[isSwitch $n]} break
        }
    }
    return $owners
}

proc ::ibdm::exportNodes {target nodes} {
    variable noGuid
    foreach n $nodes {
        set fields $::ibdm::node($n)
        set s [dict get $fields p_system]
        set system [IBSystem_name_get $s]
        if {![info exists systems($s)]} {
            set systems($s) [$target add-system $system]
        }
        set chip [string range [nameInIbfab $n] [string length $system/] end]
        set name [$target add-node $system $chip [expr {[isSwitch $n] ? "switch" : "adapter"}] \
            [dict get $fields numPorts]]
        if {[dict get $fields guid] ne $noGuid} {
            $target node $name guid [dict get $fields guid]
        }
    }
}

# Links both of whose ends are among the ports.
proc ::ibdm::exportLinks {target ports} {
    variable noGuid
    set last ""
    foreach p $ports {
        if {[set n [IBPort_p_node_get $p]] ne $last} {
            set owner [nameInIbfab [set last $n]]
        }
        set names($p) $owner/P[IBPort_num_get $p]
        set peer [IBPort_p_remotePort_get $p]
        if {[info exists names($peer)] && [IBPort_p_remotePort_get $peer] eq $p} {
            set rate [IBPort_width_get $p]-[IBPort_speed_get $p]
            $target connect $names($peer) $names($p) [string trim [string map {UNKNOWN ""} $rate] -]
        }
        if {[set guid [IBPort_guid_get $p]] ne $noGuid} {
            $target port $names($p) guid $guid
            if {[isSwitch $n]} {$target port $owner guid $guid}
        }
    }
}

# ibdm starts blocks of LIDs at 1, where the standard aligns them. Returns what is added to each.
proc ::ibdm::exportLids {f target owners} {
    set lmc [IBFabric_lmc_get $f]
    set shift 0
    dict for {lid p} $owners {
        if {![isSwitch [IBPort_p_node_get $p]]} {
            set shift [expr {-$lid % (1 << $lmc)}]
            break
        }
    }
    dict for {lid p} $owners {
        set name [portInIbfab $p]
        if {[isSwitch [IBPort_p_node_get $p]]} {
            # A subnet manager gives a switch one LID, and ibdmAssignLids a block.
            set wide [dict exists $::ibdm::fabric($f) assigned]
        } elseif {![set wide [$target port $name linked]]} {
            continue
        }
        if {$wide && $lmc} {
            $target port $name lmc $lmc
        }
        $target port $name lid [expr {$lid + $shift}]
    }
    return $shift
}

# All that has a LID, as a fabric of ibfab. It lasts until the next edit.
proc ::ibdm::twinOf {f} {
    variable twin
    get fabric $f
    if {[info exists twin($f)]} {return $twin($f)}
    set owners [owners $f]
    set nodes {}
    set ports {}
    foreach p [dict values $owners] {
        set n [IBPort_p_node_get $p]
        dict set nodes $n {}
        lappend ports {*}[expr {[isSwitch $n] ? [portsOf $n] : [list $p]}]
    }
    set target [ibfab new]
    try {
        exportNodes $target [dict keys $nodes]
        exportLinks $target $ports
        set shift [exportLids $f $target $owners]
    } on error {message options} {
        $target destroy
        return -options $options $message
    }
    set twin($f) [dict create fabric $target shift $shift owners $owners]
}

# All of a fabric, with its types and plugs but no LIDs, as a new fabric of ibfab.
proc ::ibdm::export {f} {
    set nodes [nodesOf $f]
    set target [ibfab new]
    try {
        exportNodes $target $nodes
        exportLinks $target [concat {*}[lmap n $nodes {portsOf $n}]]
        dict for {name s} $::ibdm::named($f,system) {
            set fields [get system $s]
            if {![dict size [dict get $fields nodes]]} continue
            $target system [dict get $fields name] type [dict get $fields type]
            if {[dict get $fields guid] ne $::ibdm::noGuid} {
                $target system [dict get $fields name] guid [dict get $fields guid]
            }
            dict for {label plug} [dict get $fields plugs] {
                if {[set p [IBSysPort_p_nodePort_get $plug]] ne ""} {
                    $target port [portInIbfab $p] plug $label
                }
            }
        }
    } on error {message options} {
        $target destroy
        return -options $options $message
    }
    return $target
}
