# ibdmsh's commands: ranks, roots and hop tables.

namespace eval ::ibdm {
    # By target switch: a dict by switch of dicts by port number of the links on an up/down path.
    variable upDown
}

# Breadth-first from some nodes, and onwards through switches only: a dict of the steps to each node.
proc ::ibdm::spread {starts} {
    set steps {}
    foreach n $starts {
        dict set steps $n 0
    }
    set queue [dict keys $steps]
    for {set head 0} {$head < [llength $queue]} {incr head} {
        set n [lindex $queue $head]
        foreach {- - next} [linksOf $n] {
            if {[dict exists $steps $next]} continue
            dict set steps $next [expr {[dict get $steps $n] + 1}]
            if {[isSwitch $next]} {lappend queue $next}
        }
    }
    return $steps
}

::ibdm::command ibdmRankFabricByRoots {f roots} {
    set steps [spread $roots]
    foreach n [nodesOf $f] {
        dict set ::ibdm::node($n) rank [expr {[dict exists $steps $n] ? [dict get $steps $n] : 255}]
    }
    return 0
}

::ibdm::command ibdmFindSymmetricalTreeRoots f {
    set steps [spread [nodesOf $f 1]]
    dict for {n level} $steps {
        foreach {- - next} [linksOf $n] {
            if {$level && [dict get $steps $next] == $level} {
                complain "Not a layered tree: [IBNode_name_get $n] and [IBNode_name_get $next]\
                    are cabled on one level"
                return
            }
        }
    }
    set top [lindex $steps end]
    if {$top ne "" && $top} {dict keys [dict filter $steps value $top]}
}

# A root has over 90% of the adapters at one distance, and at most 5% at any other.
::ibdm::command ibdmFindRootNodesByMinHop f {
    set adapters [llength [nodesOf $f 1]]
    set roots {}
    guarded {
        set twin [dict get [twinOf $f] fabric]
        set leaves {}
        foreach leaf [$twin hosts -peer_kind switch -fields peer_node] {
            dict incr leaves $leaf
        }
        foreach n [switchesOf $f] {
            if {![$twin exists [set name [nameInIbfab $n]]]} continue
            set counts {}
            dict for {leaf count} $leaves {
                dict incr counts [$twin hops $name $leaf] $count
            }
            set counts [dict values [dict remove $counts ""]]
            lassign [lsort -integer -decreasing [list 0 0 {*}$counts]] most next
            if {$most > 0.9 * $adapters && $next <= 0.05 * $adapters} {
                lappend roots $n
            }
        }
    }
    return $roots
}

::ibdm::command ibdmCalcMinHopTables f {
    get fabric $f
    dict set ::ibdm::fabric($f) hops shortest
    dict unset ::ibdm::fabric($f) setHops
    set switches [switchesOf $f]
    set reached [spread [lrange $switches 0 0]]
    foreach n [concat $switches [lmap p [dict values $::ibdm::byLid($f)] {IBPort_p_node_get $p}]] {
        if {[llength $switches] && ![dict exists $reached $n]} {
            say "-W- Found unreachable LIDs: no cables lead from [IBNode_name_get [lindex $switches 0]]\
                to [IBNode_name_get $n]"
            return 1
        }
    }
    return 0
}

::ibdm::command ibdmCalcUpDnMinHopTbls {f pattern} {
    set roots [lmap n [nodesOf $f] {
        if {![regexp -- $pattern [IBNode_name_get $n]]} continue
        set n
    }]
    if {![llength $roots]} {return [complain "No node's name matches $pattern"]}
    dict set ::ibdm::fabric($f) hops [list up-down [spread $roots]]
    dict unset ::ibdm::fabric($f) setHops
    changed $f
    array unset ::ibdm::upDown [handleFor node $f *]
    ibdmRankFabricByRoots $f $roots
}

# Spreads from the target, and never turns up after it has gone down. Among switches of one rank,
# the earlier name counts as the higher.
proc ::ibdm::upDownTowards {target ranks} {
    variable upDown
    if {[info exists upDown($target)]} {return $upDown($target)}
    set ways {}
    set queue [list $target 0 1]
    set seen($target) 0
    for {set head 0} {$head < [llength $queue]} {incr head 3} {
        lassign [lrange $queue $head $head+2] n hops rising
        foreach {- peer next} [linksOf $n] {
            if {![isSwitch $next] || ![dict exists $ranks $next] || ![dict exists $ranks $n]} continue
            set gap [expr {[dict get $ranks $n] - [dict get $ranks $next]}]
            set up [expr {$gap > 0 || ($gap == 0 && [string compare $next $n] < 0)}]
            if {$up && !$rising} continue
            dict set ways $next [IBPort_num_get $peer] [expr {$hops + 1}]
            if {![info exists seen($next)]} {
                set seen($next) 1
                lappend queue $next [expr {$hops + 1}] $up
            }
        }
    }
    set upDown($target) $ways
}

# A dict by port number of the links from a switch to a LID, for those ports that lead there.
proc ::ibdm::hopsByPort {n lid} {
    set f [IBNode_p_fabric_get $n]
    set state $::ibdm::fabric($f)
    lassign [dict get $state hops] kind ranks
    set hops {}
    set owner [IBFabric_getPortByLid $f $lid]
    if {$kind ne "none" && $owner ne "" && [isSwitch $n]} {
        set hops [computeHops $f $n $owner $ranks]
    }
    if {[dict exists $state setHops $n $lid]} {
        set hops [dict merge $hops [dict get $state setHops $n $lid]]
    }
    dict filter $hops script {- count} {expr {$count < 255}}
}

proc ::ibdm::computeHops {f n owner ranks} {
    set target [IBPort_p_node_get $owner]
    set hops {}
    if {$target eq $n} {
        foreach p [portsOf $n] {
            dict set hops [IBPort_num_get $p] 0
        }
        return $hops
    }
    set extra [expr {![isSwitch $target]}]
    if {$extra} {
        set last [IBPort_p_remotePort_get $owner]
        if {$last eq "" || ![isSwitch [set target [IBPort_p_node_get $last]]]} return
        if {$target eq $n} {
            dict set hops [IBPort_num_get $last] 1
        }
    }
    set twin [dict get [twinOf $f] fabric]
    if {$ranks ne ""} {
        dict for {number count} [lookUp [upDownTowards $target $ranks] $n] {
            dict set hops $number [expr {$count + $extra}]
        }
        return $hops
    }
    set goal [nameInIbfab $target]
    foreach {p - next} [linksOf $n] {
        if {![isSwitch $next] || ![$twin exists [set name [nameInIbfab $next]]]} continue
        if {[$twin exists $goal] && [set crossed [$twin hops $name $goal]] ne ""} {
            dict set hops [IBPort_num_get $p] [expr {$crossed + $extra}]
        }
    }
    return $hops
}

proc ::ibdm::fewest {hops} {
    tcl::mathfunc::min 255 {*}[dict values $hops]
}

# The numbers of the ports that are on a shortest path, in order.
proc ::ibdm::bestPorts {n lid} {
    set hops [hopsByPort $n $lid]
    lsort -integer [dict keys [dict filter $hops value [fewest $hops]]]
}

::ibdm::command IBNode_getHops {n p lid} {
    set hops [hopsByPort $n [readInteger $lid]]
    if {$p in {"" NULL}} {return [fewest $hops]}
    expr {[dict exists $hops [IBPort_num_get $p]] ? [dict get $hops [IBPort_num_get $p]] : 255}
}

::ibdm::command IBNode_setHops {n p lid hops} {
    foreach p [expr {$p in {"" NULL} ? [portsOf $n] : [list $p]}] {
        dict set ::ibdm::fabric([IBNode_p_fabric_get $n]) setHops $n [readInteger $lid] \
            [IBPort_num_get $p] [readInteger $hops]
    }
}

::ibdm::command IBNode_getFirstMinHopPort {n lid} {
    foreach number [bestPorts $n [readInteger $lid]] {
        return [IBNode_getPort $n $number]
    }
}

::ibdm::command IBNode_MinHopsTable_get n {
    set state [get fabric [IBNode_p_fabric_get $n]]
    if {![isSwitch $n] || ([dict get $state hops] eq "none" && ![dict exists $state setHops $n])} return
    set rows {}
    for {set lid 0} {$lid <= [dict get $state maxLid]} {incr lid} {
        set hops [hopsByPort $n $lid]
        set row [lrepeat [expr {[IBNode_numPorts_get $n] + 1}] 255]
        dict for {number count} [dict replace $hops 0 [fewest $hops]] {
            lset row $number $count
        }
        lappend rows $row
    }
    return $rows
}

::ibdm::command IBNode_repHopTable n {
    say "-I- MinHopTable for Node:[IBNode_name_get $n]"
    set lid 0
    foreach row [lrange [IBNode_MinHopsTable_get $n] 1 end] {
        set owner [IBFabric_getPortByLid [fabricOf $n] [incr lid]]
        set cells [lmap count $row {format %2s [expr {$count == 255 ? "-" : $count}]}]
        if {$owner ne ""} {
            say "[format %2d $lid]|[join $cells]  [IBNode_name_get [IBPort_p_node_get $owner]]"
        }
    }
}
