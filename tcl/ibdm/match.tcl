# ibdmsh's commands: matching a discovered fabric to its plan.

proc ::ibdm::nodesByIbfabName {f} {
    set nodes {}
    foreach n [nodesOf $f] {
        dict set nodes [nameInIbfab $n] $n
    }
    return $nodes
}

# Gives the differences, a line each, and keeps the planned node of each discovered one. `anchor`
# is a planned node and a discovered one, or empty.
proc ::ibdm::match {plan found anchor} {
    variable fabric
    get fabric $plan
    get fabric $found
    dict unset fabric($found) match
    set both {}
    try {
        lappend both [export $plan]
        lappend both [export $found]
        set anchor [lmap n $anchor {nameInIbfab $n}]
        set result [ibfab diff {*}$both {*}[expr {[llength $anchor] ? [list -anchor [join $anchor =]] : {}}]]
        set planned [nodesByIbfabName $plan]
        set discovered [nodesByIbfabName $found]
        set twins {}
        dict for {name other} [[lindex $both 0] match [lindex $both 1] {*}$anchor] {
            dict set twins [dict get $discovered $other] [dict get $planned $name]
        }
        dict set fabric($found) match $plan $twins
        join [lmap finding [dict get $result findings] {
            if {[dict get $finding severity] eq "note"} continue
            string cat [dict get $finding message] \n
        }] ""
    } trap {IBFAB STOPPED} {message options} {
        return -options $options $message
    } trap IBFAB message {
        string cat $message \n
    } finally {
        foreach each $both {$each destroy}
    }
}

::ibdm::command ibdmMatchFabrics {plan found name number guid} {
    set n [IBFabric_getNode $plan $name]
    if {$n eq "" && [set s [IBFabric_getSystem $plan $name]] ne ""} {
        set n [lindex [IBSystem_NodeByName_get $s] 0 1]
    }
    if {$n eq "" || [IBNode_getPort $n $number] eq ""} {
        return "Fail to find anchor port $number of $name in the plan\n"
    }
    set p [IBFabric_getPortByGuid $found $guid]
    if {$p eq ""} {return "Fail to find anchor port guid:$guid in the discovered fabric\n"}
    match $plan $found [list $n [IBPort_p_node_get $p]]
}

::ibdm::command ibdmMatchFabricsFromEdge {plan found} {
    match $plan $found {}
}

# Adds a discovered node under the names of `model`, which is its planned twin or itself.
proc ::ibdm::mergeNode {merged n model} {
    variable node
    set box [get system [IBNode_p_system_get $model]]
    set s [addSystem $merged {*}[lmap field {name type config} {dict get $box $field}]]
    setGuid system $s [IBSystem_guid_get [IBNode_p_system_get $n]]
    set name [IBNode_name_get $model]
    while {[IBFabric_getNode $merged $name] ne ""} {append name _}
    set copy [addNode $merged $name $s [IBNode_type_get $n] [IBNode_numPorts_get $n]]
    setGuid node $copy [IBNode_guid_get $n]
    set node($copy) [dict merge $node($copy) [dict filter $node($n) key devId revId vendId attributes]]
    foreach p [portsOf $n] {
        set port [addPort $copy [IBPort_num_get $p]]
        setGuid port $port [IBPort_guid_get $p]
        dict set ::ibdm::port($port) base_lid [IBPort_base_lid_get $p]
        set planned [IBNode_getPort $model [IBPort_num_get $p]]
        if {$planned ne "" && [set plug [IBPort_p_sysPort_get $planned]] ne ""} {
            addPlug $s [IBSysPort_name_get $plug] $port
        }
    }
    return $copy
}

::ibdm::command ibdmBuildMergedFabric {plan found merged} {
    set state [get fabric $found]
    if {![dict exists $state match $plan]} {
        return [complain "The fabrics have not been matched: call ibdmMatchFabrics first"]
    }
    IBFabric_lmc_set $merged [dict get $state lmc]
    set twins [dict get $state match $plan]
    # Planned names are given out first.
    foreach n [concat [dict keys $twins] [nodesOf $found]] {
        if {[existing node $n] eq "" || [info exists copies($n)]} continue
        set model [existing node [lookUp $twins $n]]
        set copies($n) [mergeNode $merged $n [expr {$model eq "" ? $n : $model}]]
    }
    foreach {n copy} [array get copies] {
        foreach {p peer next} [linksOf $n] {
            link [IBNode_getPort $copy [IBPort_num_get $p]] \
                [IBNode_getPort $copies($next) [IBPort_num_get $peer]] \
                [IBPort_width_get $p] [IBPort_speed_get $p]
        }
    }
    dict for {lid p} $::ibdm::byLid($found) {
        IBFabric_setLidPort $merged $lid [IBNode_getPort $copies([IBPort_p_node_get $p]) [IBPort_num_get $p]]
    }
    changed $merged
    return 0
}
