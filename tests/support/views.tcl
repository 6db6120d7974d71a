# A plan as ibdm and as ibfab see it: sorted lists of facts about nodes, plugs and links.

proc ibdmView {file} {
    set output [exec ibdmsh $::root/tests/support/ibdm_view.tcl $file]
    if {[regexp -line {^-[EW]-.*} $output complaint]} {
        error $complaint
    }
    lsort [regexp -all -inline -line {^(?:node|plug|link) .*} $output]
}

# The same facts, from the GraphML that ibfab writes, which has an element on each line.
proc ibfabView {args} {
    set run [cli convert {*}$args - --to graphml]
    # One of ibdm's own types has wires that lead nowhere, which leaves a verdict undetermined.
    if {[dict get $run status] != 0 && ![regexp {^undetermined: [^\n]*\[loose-wire\]\n$} [dict get $run err]]} {
        error [dict get $run err]
    }
    set facts {}
    foreach line [split [dict get $run out] \n] {
        set data {device_id 0}
        foreach {-> key value} [regexp -all -inline {<data key="(\w+)">([^<]*)} $line] {
            dict set data $key [string map {&#34; \"} $value]
        }
        if {[regexp {^<node id="([^"]*)"} $line -> name]} {
            lappend facts [list node $name {*}[pick $data kind ports device_id]]
            lappend facts {*}[plugFacts $name $data]
        } elseif {[regexp {^<edge source="([^"]*)" target="([^"]*)"} $line -> a b]} {
            lassign [pick $data source_port target_port rate] aPort bPort rate
            set rate [string map {SDR 2.5 DDR 5 QDR 10} [lrange $rate 0 1]]
            lappend facts [list link $a $aPort $b $bPort {*}$rate] \
                [list link $b $bPort $a $aPort {*}$rate]
        }
    }
    lsort $facts
}

proc plugFacts {name data} {
    set labels {}
    if {[dict exists $data plugs]} {
        set labels [json::json2dict [dict get $data plugs]]
    } else {
        lassign [pick $data kind chip ports] kind chip ports
        for {set port 1} {$port <= $ports} {incr port} {
            lappend labels [expr {$kind eq "switch" && $chip eq "U1" ? "" : "$chip/"}]P$port
        }
    }
    set port 0
    lmap label $labels {
        incr port
        if {$label eq "null"} continue
        list plug $name $port $label
    }
}

# The first few facts that only one of two views has.
proc differences {ours theirs} {
    if {![llength $theirs]} {
        error "the peer saw nothing"
    }
    foreach fact $ours {dict incr balance $fact}
    foreach fact $theirs {dict incr balance $fact -1}
    lrange [dict filter $balance script {- count} {expr {$count != 0}}] 0 9
}
