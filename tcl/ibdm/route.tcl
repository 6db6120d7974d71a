# ibdmsh's commands: LIDs and routing.

# Unlike ibfab's own rule, this reaches one port of each adapter and one plane, and gives switches
# a block too. Scripts rely on the numbers.
::ibdm::command ibdmAssignLids {first {lmc 0}} {
    variable fabric
    variable port
    set f [IBNode_p_fabric_get [IBPort_p_node_get $first]]
    if {[set lmc [readInteger $lmc]] < 0 || $lmc > 7} {return [complain "LMC is 0 to 7, not $lmc"]}
    set queue [list $first]
    set seen([IBPort_p_node_get $first]) 1
    for {set head 0} {$head < [llength $queue]} {incr head} {
        set p [lindex $queue $head]
        set n [dict get $port($p) p_node]
        foreach {out peer next} [linksOf $n] {
            if {([isSwitch $n] || $out eq $p) && ![info exists seen($next)]} {
                set seen($next) 1
                lappend queue $peer
            }
        }
    }
    if {([llength $queue] + 1) << $lmc > 0xC000} {
        return [complain "[llength $queue] nodes at LMC $lmc need more LIDs than a subnet has"]
    }
    foreach p [array names port [handleFor port $f *]] {
        dict set port($p) base_lid 0
    }
    set byLid {}
    set lid 1
    foreach p $queue {
        set n [dict get $port($p) p_node]
        foreach p [expr {[isSwitch $n] ? [portsOf $n] : [list $p]}] {
            dict set port($p) base_lid $lid
        }
        set base $lid
        for {} {$lid - $base < 1 << $lmc} {incr lid} {
            dict set byLid $lid $p
        }
    }
    set ::ibdm::byLid($f) $byLid
    set fabric($f) [dict replace $fabric($f) minLid 1 maxLid $base lmc $lmc assigned 1]
    changed $f
    say "-I- Assigned $base LIDs (lmc=$lmc)"
    return 0
}

# For a switch whose hop table is not that of shortest paths, which is all that ibfab's engine knows.
proc ::ibdm::routeByHopTable {f n} {
    set table [lrepeat [expr {[tcl::mathfunc::max 0 {*}[dict keys $::ibdm::byLid($f)]] + 1}] 255]
    set uses [lrepeat 255 0]
    foreach {lid owner} [lsort -stride 2 -integer $::ibdm::byLid($f)] {
        set target [IBPort_p_node_get $owner]
        set best [expr {$target eq $n ? 0 : 255}]
        foreach number [expr {$best ? [bestPorts $n $lid] : {}}] {
            if {$best == 255 || [lindex $uses $number] < [lindex $uses $best]} {
                set best $number
            }
        }
        if {$best != 255 && ![isSwitch $target]} {
            lset uses $best [expr {[lindex $uses $best] + 1}]
        }
        lset table $lid $best
    }
    set ::ibdm::lft($n) $table
    set ::ibdm::edited($n) 1
}

proc ::ibdm::routeByHops {f engine} {
    set state [get fabric $f]
    set special [dict keys [lookUp $state setHops]]
    if {[lindex [dict get $state hops] 0] eq "up-down"} {
        set special [switchesOf $f]
    }
    if {[llength $special] && $engine eq "enhanced" && [dict get $state lmc]} {
        throw {IBDM UNSUPPORTED} "ibdmEnhancedRoute takes shortest paths only above LMC 0;\
            use `ibfab route -engine updn`"
    }
    guarded {
        makeTables $f -engine $engine
        dict unset ::ibdm::fabric($f) tableFiles
        foreach n $special {
            if {[existing node $n] ne ""} {routeByHopTable $f $n}
        }
        expr 0
    }
}

::ibdm::command ibdmOsmRoute f {
    say "-I- Using standard OpenSM Routing"
    routeByHops $f standard
}

::ibdm::command ibdmEnhancedRoute f {
    say "-I- Using Enhanced OpenSM Routing"
    routeByHops $f enhanced
}

# Runs a command with the path of a file of these roots added.
proc ::ibdm::withRoots {f roots args} {
    set twin [dict get [twinOf $f] fabric]
    set channel [file tempfile path]
    try {
        foreach n $roots {
            get node $n
            if {[isSwitch $n] && [$twin exists [nameInIbfab $n]]} {
                puts $channel [$twin node [nameInIbfab $n] guid]
            }
        }
        flush $channel
        {*}$args -roots $path
    } finally {
        close $channel
        file delete $path
    }
}

proc ::ibdm::routeTree {f roots} {
    if {![llength $roots]} {return [complain "The fabric has no roots: rank it first"]}
    guarded {
        try {
            withRoots $f $roots makeTables $f -engine ftree
        } trap {IBFAB ROUTING} message {
            say "-W- $message; ibfab's balanced engine is used"
            withRoots $f $roots makeTables $f -engine balanced -lanes 1
        }
        dict unset ::ibdm::fabric($f) tableFiles
        expr 0
    }
}

::ibdm::command ibdmFatTreeRoute {f roots} {
    say "-I- Using Fat Tree Routing"
    ibdmRankFabricByRoots $f $roots
    routeTree $f $roots
}

# The switches of a rank agree in their counts of links up and down, and hosts hang on the last.
proc ::ibdm::treeFlaw {f} {
    set lowest 0
    foreach n [switchesOf $f] {
        set rank [IBNode_rank_get $n]
        set shape {up 0 down 0}
        foreach {- - next} [linksOf $n] {
            if {![isSwitch $next]} {
                dict set leaves $rank $n
            } elseif {[IBNode_rank_get $next] == $rank} {
                return "[IBNode_name_get $n] is cabled to a switch of its own rank"
            } else {
                dict incr shape [expr {[IBNode_rank_get $next] < $rank ? "up" : "down"}]
            }
        }
        if {[info exists shapes($rank)] && $shapes($rank) ne $shape} {
            return "[IBNode_name_get $n] is cabled unlike the other switches of rank $rank"
        }
        set shapes($rank) $shape
        set lowest [expr {max($lowest, $rank)}]
    }
    if {![info exists leaves] || [dict keys $leaves] ne $lowest} {
        return "hosts must hang on the lowest rank, and only there"
    }
}

proc ::ibdm::writeHostOrder {f roots path} {
    set twin [twinOf $f]
    dict with twin {}
    set roots [lmap n $roots {
        if {![$fabric exists [nameInIbfab $n]]} continue
        nameInIbfab $n
    }]
    writeLines $path [lmap host [$fabric tree-order {*}$roots] {
        set lid [expr {[$fabric port $host lid] - $shift}]
        set p [dict get $owners $lid]
        string cat [IBNode_name_get [IBPort_p_node_get $p]] / [IBPort_num_get $p] " " $lid
    }]
}

::ibdm::command ibdmFatTreeAnalysis f {
    set roots [lmap n [switchesOf $f] {
        if {[IBNode_rank_get $n]} continue
        set n
    }]
    if {[llength $roots] && [set flaw [treeFlaw $f]] ne ""} {
        return [complain "Not a valid Fat Tree: $flaw"]
    }
    if {[routeTree $f $roots]} {return 1}
    say "-I- Topology is a valid Fat Tree"
    writeHostOrder $f $roots ftree.hcas
}

# Of the shortest paths from a switch, that whose busiest link is least used: that use, and its
# switches and port numbers. `best` remembers the answers for this LID.
proc ::ibdm::quietestPath {n lid uses} {
    upvar 1 best best
    if {[info exists best($n)]} {return $best($n)}
    set choice {Inf {}}
    foreach number [bestPorts $n $lid] {
        set p [IBNode_getPort $n $number]
        set next [IBPort_p_node_get [IBPort_p_remotePort_get $p]]
        lassign [expr {[isSwitch $next] ? [quietestPath $next $lid $uses] : {0 {}}}] worst steps
        if {[isSwitch $next] && [dict exists $uses $p]} {
            set worst [expr {max($worst, [dict get $uses $p])}]
        }
        if {$worst < [lindex $choice 0]} {
            set choice [list $worst [linsert $steps 0 $n $number]]
        }
    }
    set best($n) $choice
}

proc ::ibdm::hostPort {f name} {
    set n [IBFabric_getNode $f $name]
    if {$n ne "" && ![isSwitch $n]} {
        foreach {p - next} [linksOf $n] {
            if {[IBPort_base_lid_get $p] && [isSwitch $next]} {return $p}
        }
    }
    throw {IBFAB USAGE} "$name is no adapter with a LID and a switch"
}

::ibdm::command ibdmFatTreeRouteByPermutation {f sources destinations} {
    if {[llength $sources] != [llength $destinations]} {
        return [complain "The lists of sources and destinations differ in length"]
    }
    if {[dict get [get fabric $f] hops] eq "none"} {ibdmCalcMinHopTables $f}
    if {![info exists ::ibdm::made($f)] && [routeByHops $f standard]} {return 1}
    guarded {
        set pairs [lmap from $sources to $destinations {list [hostPort $f $from] [hostPort $f $to]}]
        set uses {}
        foreach pair $pairs {
            lassign $pair from to
            set lid [IBPort_base_lid_get $to]
            array unset best
            set leaf [IBPort_p_node_get [IBPort_p_remotePort_get $from]]
            lassign [quietestPath $leaf $lid $uses] - steps
            if {![llength $steps]} {
                throw {IBFAB ROUTING} "No path from [IBPort_getName $from] to [IBPort_getName $to]"
            }
            foreach {n number} $steps {
                IBNode_setLFTPortForLid $n $lid $number
                dict incr uses [IBNode_getPort $n $number]
            }
        }
        expr 0
    }
}
