# ibdmsh's commands: congestion, stage by stage.

namespace eval ::ibdm {
    # By fabric: a dict of the counts so far, and one of the open stage's pairs of LIDs by port.
    variable congestion
    variable flows
}

# By cabled port: its place in the order in which an up/down flow meets them.
proc ::ibdm::portsInFlowOrder {f} {
    set ranks {}
    foreach n [nodesOf $f] {
        if {[IBNode_rank_get $n] != 255} {dict set ranks $n [IBNode_rank_get $n]}
    }
    # ibdm reports no load at all on a fabric that has not been ranked.
    if {![dict size $ranks]} {
        set ranks [dict map {- steps} [spread [nodesOf $f 1]] {expr {255 - $steps}}]
    }
    set rows {}
    foreach n [nodesOf $f] {
        set rank [lindex [list {*}[lookUp $ranks $n] 255] 0]
        foreach {p - next} [linksOf $n] {
            set up [expr {[isSwitch $next] && [dict exists $ranks $next] && [dict get $ranks $next] < $rank}]
            lappend rows $p [expr {$up ? -$rank : $rank}]
        }
    }
    set place 0
    dict map {p -} [lsort -stride 2 -index 1 -integer $rows] {incr place}
}

::ibdm::command ibdmCongInit f {
    variable congestion
    if {[info exists congestion($f)]} {return [complain "Congestion Tracker already initialized"]}
    set congestion($f) [dict create places [portsInFlowOrder $f] traced 0 busiest "" mostFlows 0 \
        byPort {} byStage {}]
    set ::ibdm::flows($f) {}
    return 0
}

proc ::ibdm::noTracker {f} {
    get fabric $f
    complain "Congestion Tracker not previously initialized"
}

proc ::ibdm::dropTracker {f} {
    unset -nocomplain ::ibdm::congestion($f) ::ibdm::flows($f)
}

::ibdm::command ibdmCongCleanup f {
    if {![info exists ::ibdm::flows($f)]} {return [noTracker $f]}
    dropTracker $f
    return 0
}

::ibdm::command ibdmCongTrace {f from to} {
    variable flows
    if {![info exists flows($f)]} {return [noTracker $f]}
    lassign [way $f $from $to] failure - nodes
    if {$failure ne ""} {return [complain $failure]}
    set source [IBFabric_getPortByLid $f $from]
    if {[dict get $::ibdm::port($source) p_node] ne [lindex $nodes 0]} {
        dict lappend flows($f) $source $from $to
    }
    foreach n [lrange $nodes 0 end-1] {
        dict lappend flows($f) [IBNode_getPort $n [IBNode_getLFTPortForLid $n $to]] $from $to
    }
    dict incr ::ibdm::congestion($f) traced
    return 0
}

# The flows to a LID go on with the share of the link that they got, so that contention shows only
# where it first arises.
::ibdm::command ibdmCongClear f {
    variable flows
    if {![info exists flows($f)]} {return [noTracker $f]}
    dict with ::ibdm::congestion($f) {
        set order {}
        foreach p [dict keys $flows($f)] {
            if {![dict exists $places $p]} {dict set places $p [expr {[dict size $places] + 1}]}
            lappend order $p [dict get $places $p]
        }
        set worst 0
        foreach {p -} [lsort -stride 2 -index 1 -integer $order] {
            set pairs [dict get $flows($f) $p]
            set load 0.0
            foreach {- to} $pairs {
                if {![info exists share($to)]} {set share($to) 1.0}
                set load [expr {$load + $share($to)}]
            }
            if {$load > 1} {
                foreach {- to} $pairs {
                    set share($to) [expr {$share($to) / $load}]
                }
            }
            dict incr byPort [set whole [expr {int($load + 1e-9)}]]
            if {$whole > $worst} {set worst $whole}
            if {$whole > $mostFlows} {
                set mostFlows $whole
                set busiest [expr {[existing port $p] eq "" ? $p : [IBPort_getName $p]}]
            }
        }
        if {[dict size $places] > [dict size $flows($f)]} {
            dict incr byPort 0 [expr {[dict size $places] - [dict size $flows($f)]}]
        }
        dict incr byStage $worst
    }
    set flows($f) {}
    return 0
}

::ibdm::command ibdmCongReport f {
    if {![info exists ::ibdm::flows($f)]} {return [noTracker $f]}
    dict with ::ibdm::congestion($f) {}
    set rule [string repeat - 75]
    set worst [tcl::mathfunc::max 0 {*}[dict keys $byStage]]
    set text "$rule\n\n-I- Traced total:$traced paths\n"
    append text "-I- Worst link over subscrition:$worst port:$busiest\n"
    foreach {title heading counts} [list \
        TOTAL "NUM-PATHS NUM-OUT-PORTS" $byPort STAGE "WORST-CONG NUM-STAGES" $byStage] {
        append text "---------------------- $title CONGESTION HISTOGRAM ------------------------\n"
        append text $heading \n [histogramText $counts] $rule \n\n
    }
    return $text
}

::ibdm::command ibdmCongDump f {
    if {![info exists ::ibdm::flows($f)]} {return [noTracker $f]}
    set text ""
    foreach p [dict keys [dict merge [dict get $::ibdm::congestion($f) places] $::ibdm::flows($f)]] {
        if {[existing port $p] eq ""} continue
        set pairs [lookUp $::ibdm::flows($f) $p]
        append text "PORT:[IBPort_getName $p] NUM:[expr {[llength $pairs] / 2}]\n"
        foreach {from to} $pairs {
            append text "$from $to\n"
        }
    }
    return $text
}
