# ibdmsh's commands: checking tables.

namespace eval ::ibdm {
    variable loopOptions {}
}

proc ::ibdm::check {f args} {
    [twinRouting $f] check {*}$args
}

# Messages give ibfab's LIDs, so they are left out where those are not the script's.
proc ::ibdm::sayFindings {f result pattern} {
    set faults 0
    foreach finding [dict get $result findings] {
        if {![string match $pattern [dict get $finding code]]} continue
        set level [dict get {note I warning W fault E undetermined E} [dict get $finding severity]]
        incr faults [expr {$level eq "E"}]
        if {![dict get [twinOf $f] shift]} {
            say "-$level- [dict get $finding message]"
        }
    }
    return $faults
}

# ibdm expects a path between any two ports that have LIDs, even one that was unplugged since.
proc ::ibdm::sayVerdict {f ends arrived what} {
    set paths [expr {$ends * ($ends - 1) << [IBFabric_lmc_get $f]}]
    if {$paths > $arrived} {
        say "-E- Found [expr {$paths - $arrived}] missing paths out of:$paths paths"
    } else {
        say "-I- Scanned:$paths $what"
    }
    expr {$paths - $arrived}
}

::ibdm::command ibdmVerifyCAtoCARoutes f {
    say "-I- Verifying all CA to CA paths ..."
    guarded {
        set hosts 0
        foreach p [dict values [dict get [twinOf $f] owners]] {
            incr hosts [expr {![isSwitch [IBPort_p_node_get $p]]}]
        }
        set links {}
        if {[llength [[dict get [twinOf $f] fabric] hosts]]} {
            set result [[twinRouting $f] sim]
            sayFindings $f $result *
            dict for {switches count} [dict get [lindex [dict get $result reports] 0] route_hops] {
                dict set links [expr {$switches + 1}] $count
            }
        }
        say "HOPS NUM-CA-CA-PAIRS" [histogramText $links]
        sayVerdict $f $hosts [tcl::mathop::+ {*}[dict values $links]] "CA to CA paths"
    }
}

::ibdm::command ibdmVerifyAllPaths f {
    say "-I- Verifying all paths ..."
    guarded {
        set result [check $f -switch-paths]
        set owners [dict get [twinOf $f] owners]
        set arrived [tcl::mathop::+ {*}[dict values [dict get $result path_hops]] \
            [dict get $result switch_paths] -[dict get $result missing_switch_paths]]
        # In a dump a switch has one LID at any LMC, so its further LIDs cannot be missed.
        if {![dict exists [get fabric $f] assigned]} {
            set switches [llength [[dict get [twinOf $f] fabric] switches]]
            incr arrived [expr {$switches * ([dict size $owners] - 1) * ((1 << [IBFabric_lmc_get $f]) - 1)}]
        }
        sayVerdict $f [dict size $owners] $arrived paths
    }
}

::ibdm::command ibdmSetCreditLoopAnalysisMode {withSwitchPaths withMulticast} {
    variable loopOptions {}
    if {$withSwitchPaths} {lappend loopOptions -switch-paths}
    if {$withMulticast} {lappend loopOptions -multicast-loops}
    return 0
}

proc ::ibdm::findLoops {f args} {
    guarded {
        set result [check $f {*}$args]
        if {![dict get $result credit_loops]} {
            say "-I- no credit loops found"
            expr 0
        } else {
            sayFindings $f $result credit-loop
            complain "credit loops in routing"
        }
    }
}

::ibdm::command ibdmAnalyzeLoops f {
    findLoops $f {*}$::ibdm::loopOptions
}

# The first switch from which a path goes up after it has gone down, or "". Unlike in ibfab's own
# check, a step within one rank counts as down.
proc ::ibdm::wrongTurn {nodes ranks} {
    set descended 0
    set last Inf
    foreach n $nodes {
        set rank [expr {[dict exists $ranks $n] ? [dict get $ranks $n] : 255}]
        if {$rank >= $last} {
            set descended 1
        } elseif {$descended} {
            return $previous
        }
        set last $rank
        set previous $n
    }
}

::ibdm::command ibdmReportNonUpDownCa2CaPaths {f roots} {
    set ranks [spread $roots]
    set lids {}
    set senders {}
    foreach n [nodesOf $f 1] {
        foreach {p - leaf} [linksOf $n] {
            if {[IBPort_base_lid_get $p] && [isSwitch $leaf]} {
                lappend lids [IBPort_base_lid_get $p]
                dict incr senders $leaf
            }
        }
    }
    set bad 0
    dict for {leaf count} $senders {
        foreach lid $lids {
            lassign [follow $f $leaf $lid] failure - nodes
            if {$failure ne "" || [set turn [wrongTurn $nodes $ranks]] eq ""} continue
            complain "Potential Credit Loop on the path from [IBNode_name_get $leaf] to lid:$lid,\
                which turns up at [IBNode_name_get $turn]"
            if {[incr bad $count] > 100} break
        }
        if {$bad > 100} break
    }
    if {$bad} {
        complain "Found:[set bad [expr {min($bad, 101)}]] CA to CA paths that can cause credit loops."
    } else {
        say "-I- No credit loops found in:[expr {[llength $lids] * ([llength $lids] - 1)}] CA to CA paths"
    }
    return $bad
}

::ibdm::command ibdmCheckMulticastGroups f {
    guarded {sayFindings $f [check $f] multicast-*}
}

::ibdm::command ibdmCheckFabricMCGrpsForCreditLoopPotential {f roots} {
    guarded {
        expr {[dict get [check $f] multicast_groups] ? [findLoops $f -multicast-loops] : 0}
    }
}

::ibdm::command ibdmReportCA2CAPathsThroughSWPort p {
    set n [IBPort_p_node_get $p]
    set f [fabricOf $p]
    set owners [lsort -stride 2 -integer $::ibdm::byLid($f)]
    set targets [dict filter $owners script {lid -} {
        expr {[IBNode_getLFTPortForLid $n $lid] == [IBPort_num_get $p]}
    }]
    dict for {from source} $owners {
        if {[isSwitch [IBPort_p_node_get $source]] || $from != [IBPort_base_lid_get $source]} continue
        set lines {}
        dict for {to target} $targets {
            if {$target ne $source && $n in [lindex [way $f $from $to] 2]} {
                lappend lines "   To:[IBPort_getName $target] DLID:$to"
            }
        }
        if {[llength $lines]} {
            say "From:[IBPort_getName $source] SLID:$from" {*}$lines
        }
    }
    return 0
}

::ibdm::command ibdmLinkCoverageAnalysis args {
    throw {IBDM UNSUPPORTED} "ibdmLinkCoverageAnalysis is not provided; use `ibfab testplan`"
}
