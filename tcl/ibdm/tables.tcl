# ibdmsh's commands: forwarding tables, and following them.
#
# As in a real switch, a table outlives changes of the cabling. The tables that an engine or a file
# last gave stay in ibfab; a switch's is fetched as a list when a script first asks for it.

namespace eval ::ibdm {
    # By fabric: a dict of the `routing` that was last made or read, and the `shift` of its LIDs.
    variable made
    # By switch: its table as a list, and whether that differs from the one that was made.
    variable lft
    variable edited
    # What tracing has learnt since the last edit: by fabric a dict of each source LID's first
    # switch; by switch a dict by LID of what `follow` gave, and what `exitsOf` gave.
    variable paths
    variable exits
    variable pathCount 0
}

proc ::ibdm::forgetPaths {} {
    variable pathCount
    if {$pathCount} {
        unset -nocomplain ::ibdm::paths ::ibdm::exits
        set pathCount 0
    }
}

proc ::ibdm::dropSwitchTable {n} {
    unset -nocomplain ::ibdm::lft($n) ::ibdm::edited($n)
}

proc ::ibdm::dropTwinRouting {f} {
    variable twin
    forgetPaths
    if {[info exists twin($f)] && [dict exists $twin($f) routing]} {
        [dict get $twin($f) routing] destroy
        dict unset twin($f) routing
    }
    return
}

proc ::ibdm::dropTables {f} {
    variable made
    dropTwinRouting $f
    if {[info exists made($f)]} {
        [[dict get $made($f) routing] fabric] destroy
        unset made($f)
    }
    array unset ::ibdm::lft [handleFor node $f *]
    array unset ::ibdm::edited [handleFor node $f *]
}

# Replaces all tables by those of ibfab's `route` with these options. Returns that routing.
proc ::ibdm::makeTables {f args} {
    set twin [twinOf $f]
    if {![dict size [dict get $twin owners]]} {
        throw {IBFAB USAGE} "The fabric has no LIDs: call ibdmAssignLids first"
    }
    set own [[dict get $twin fabric] copy]
    try {
        set routing [$own route {*}$args]
    } on error {message options} {
        $own destroy
        return -options $options $message
    }
    dropTables $f
    set ::ibdm::made($f) [dict create routing $routing shift [dict get $twin shift]]
    return $routing
}

proc ::ibdm::fetchTable {n} {
    variable made
    set f [IBNode_p_fabric_get $n]
    set table {}
    if {[info exists made($f)] && [isSwitch $n]} {
        dict with made($f) {}
        if {[[$routing fabric] exists [nameInIbfab $n]]} {
            set table [lrange [$routing table [nameInIbfab $n]] $shift end]
        }
    }
    set ::ibdm::lft($n) $table
}

# The tables as they are now, as a routing of the twin.
proc ::ibdm::twinRouting {f} {
    variable twin
    variable made
    set state [twinOf $f]
    if {[dict exists $state routing]} {return [dict get $state routing]}
    dict with state {}
    if {[info exists made($f)] && [dict get $made($f) shift] == $shift} {
        set routing [$fabric new-routing [dict get $made($f) routing]]
        set switches [array names ::ibdm::edited [handleFor node $f *]]
    } else {
        set routing [$fabric new-routing]
        set switches [switchesOf $f]
    }
    dict set twin($f) routing $routing
    foreach n $switches {
        set name [nameInIbfab $n]
        if {![isSwitch $n] || ![$fabric exists $name]} continue
        set entries {}
        foreach lid [dict keys [$fabric shortest $name]] {
            lappend entries $lid [IBNode_getLFTPortForLid $n [expr {$lid - $shift}]]
        }
        $routing set $name {*}$entries
    }
    return $routing
}

proc ::ibdm::entry {n lid} {
    variable lft
    if {![info exists lft($n)]} {fetchTable $n}
    set port [lindex $lft($n) [readInteger $lid]]
    expr {$port eq "" ? 255 : $port}
}

::ibfab::getter ::IBNode_getLFTPortForLid ::ibdm::entry ::ibdm::lft

::ibdm::command IBNode_setLFTPortForLid {n lid number} {
    variable lft
    if {![info exists lft($n)]} {fetchTable $n}
    if {[set lid [readInteger $lid]] < 0 || $lid > 0xBFFF || [readInteger $number] < 0 || $number > 255} {
        throw {IBDM VALUE} "an entry has a LID up to 49151 and a port up to 255, not $lid and $number"
    }
    while {[llength $lft($n)] <= $lid} {
        lappend lft($n) 255
    }
    lset lft($n) $lid [readInteger $number]
    set ::ibdm::edited($n) 1
    dropTwinRouting [fabricOf $n]
}

::ibdm::command IBNode_LFT_get n {
    variable lft
    if {![info exists lft($n)]} {fetchTable $n}
    if {![llength $lft($n)]} return
    # Scripts count on ibdm's padding when they look past the highest LID.
    set missing [expr {max(102, [IBFabric_maxLid_get [fabricOf $n]] + 1) - [llength $lft($n)]}]
    concat $lft($n) [lrepeat [expr {max($missing, 0)}] 255]
}

proc ::ibdm::holds {p lid} {
    set first [dict get $::ibdm::port($p) base_lid]
    expr {$first && $lid >= $first && $lid - $first < 1 << [IBFabric_lmc_get [fabricOf $p]]}
}

# By port number: the switch beyond it, or "".
proc ::ibdm::exitsOf {n} {
    set ways [lrepeat [expr {[IBNode_numPorts_get $n] + 1}] ""]
    foreach {p - next} [linksOf $n] {
        if {[isSwitch $next]} {lset ways [IBPort_num_get $p] $next}
    }
    if {![info exists ::ibdm::lft($n)]} {fetchTable $n}
    incr ::ibdm::pathCount
    set ::ibdm::exits($n) $ways
}

# The way from a switch to a LID: why it fails or "", the count of links taken, and the switches
# that were asked.
proc ::ibdm::follow {f n lid} {
    variable exits
    variable lft
    variable byLid
    set owner [expr {[dict exists $byLid($f) $lid] ? [dict get $byLid($f) $lid] : ""}]
    set goal [expr {$owner eq "" ? "" : [IBPort_p_node_get $owner]}]
    for {set hops 1} {1} {incr hops} {
        lappend nodes $n
        if {![info exists exits($n)]} {exitsOf $n}
        if {[set number [lindex $lft($n) $lid]] == ""} {set number 255}
        if {[set next [lindex $exits($n) $number]] eq "" || $next eq $goal} break
        if {$hops > 64 && $next in $nodes} {
            return [list "The LFTs send lid:$lid round a loop at:[IBNode_name_get $n]" $hops $nodes]
        }
        set n $next
    }
    set p [IBNode_getPort $n $number]
    if {$p ne "" && [set peer [IBPort_p_remotePort_get $p]] ne "" &&
        ($peer eq $owner || $next ne "" || [holds $peer $lid])} {
        return [list "" $hops $nodes]
    }
    if {$number == 0 && $n eq $goal} {return [list "" [incr hops -1] $nodes]}
    set cause [expr {$number == 255 ? "Unassigned LFT for lid:$lid " : ""}]
    list "${cause}Dead end at:[IBNode_name_get $n]" [incr hops -1] $nodes
}

# The same from a LID. The hosts of one switch share the answer.
proc ::ibdm::way {f from to} {
    variable paths
    variable pathCount
    if {$pathCount > 500000} forgetPaths
    incr pathCount
    if {[info exists paths($f)] && [dict exists $paths($f) $from]} {
        set n [dict get $paths($f) $from]
    } else {
        set p [IBFabric_getPortByLid $f $from]
        if {$p eq ""} {return [list "Provided source:$from lid is not mapped to a port!" 0 {}]}
        set n [IBPort_p_node_get $p]
        if {![isSwitch $n]} {
            set peer [IBPort_p_remotePort_get $p]
            if {$peer eq "" || ![isSwitch [set n [IBPort_p_node_get $peer]]]} {
                if {$peer ne "" && [holds $peer $to]} {return {"" 0 {}}}
                return [list "The port of lid:$from is not connected to a switch" 0 {}]
            }
        }
        dict set paths($f) $from $n
        if {![info exists paths($n)]} {set paths($n) {}}
    }
    if {![dict exists $paths($n) $to]} {
        dict set paths($n) $to [follow $f $n [expr {$to + 0}]]
    }
    dict get $paths($n) $to
}

::ibdm::command ibdmTraceRouteByLFT {f from to hopsVariable nodesVariable} {
    upvar 1 $hopsVariable hops $nodesVariable nodes
    variable paths
    # For a known source this does the work of `way`, whose call would be most of the cost. That
    # still gets each thousandth new path, so that it can forget when too much is known.
    if {[info exists paths($f)] && [dict exists $paths($f) $from]} {
        set n [dict get $paths($f) $from]
        if {[dict exists $paths($n) $to]} {
            lassign [dict get $paths($n) $to] failure hops nodes
        } elseif {[incr ::ibdm::pathCount] % 1000} {
            dict set paths($n) $to [set way [follow $f $n [expr {$to + 0}]]]
            lassign $way failure hops nodes
        }
    }
    if {![info exists failure]} {
        lassign [way $f $from $to] failure hops nodes
    }
    if {$failure eq ""} {return 0}
    complain $failure
}

proc ::ibdm::sayLink {index p} {
    foreach end [list $p [IBPort_p_remotePort_get $p]] lead [list [format {[%3d] FROM} $index] "      TO  "] {
        set n [IBPort_p_node_get $end]
        set place "Node:[IBNode_name_get $n] Port:[IBPort_num_get $end]"
        if {[set plug [IBPort_p_sysPort_get $end]] eq ""} {
            say "$lead $place"
        } else {
            say "$lead Host:[IBSystem_name_get [IBNode_p_system_get $n]] Plug:[IBSysPort_name_get $plug]" \
                "           $place"
        }
    }
}

::ibdm::command ibdmTraceDRPathRoute {p numbers} {
    set n [IBPort_p_node_get $p]
    set index 0
    foreach number [regsub {^\s*0\M} [string map {, " "} $numbers] {}] {
        set p [IBNode_getPort $n $number]
        if {$p eq "" || [IBPort_p_remotePort_get $p] eq ""} {
            return [complain "Dead end at port $number of [IBNode_name_get $n]"]
        }
        sayLink $index $p
        incr index
        set n [IBPort_p_node_get [IBPort_p_remotePort_get $p]]
    }
    return 0
}

::ibdm::command ibdmTraceRouteByMinHops {f from to} {
    set p [IBFabric_getPortByLid $f $from]
    if {$p eq "" || [IBFabric_getPortByLid $f $to] eq ""} {
        return [complain "lid:$from or lid:$to is not mapped to a port"]
    }
    say "-I- Tracing by Min Hops from lid:$from to lid:$to"
    for {set index 0} {![holds $p $to]} {incr index} {
        set n [IBPort_p_node_get $p]
        if {[isSwitch $n] || $index} {
            set p [IBNode_getFirstMinHopPort $n $to]
        }
        if {$p eq "" || [IBPort_p_remotePort_get $p] eq "" || $index > 255} {
            return [complain "No way to lid:$to from [IBNode_name_get $n]"]
        }
        sayLink $index $p
        set p [IBPort_p_remotePort_get $p]
    }
    return 0
}
