# Random fabrics that test how an engine breaks ties, in the form that the fabric simulator for
# OpenSM reads. They have random GUIDs, shuffled ports, parallel cables, cables from a switch to
# itself, shared system GUIDs, and adapters with several ports.

namespace eval odd {
    proc draw {count} {
        expr {int(rand() * $count)}
    }

    proc any {items} {
        lindex $items [draw [llength $items]]
    }

    # A node's name is its kind's letter and its GUID, which leaves room for those of its ports.
    proc addNode {letter portCount} {
        variable nodes
        set guid [format %08x%07x0 [draw 0x40000000] [draw 0x10000000]]
        dict set nodes $letter-$guid [dict create ports $portCount system $guid links {}]
        return $letter-$guid
    }

    proc freePort {node} {
        variable nodes
        set free {}
        for {set port 1} {$port <= [dict get $nodes $node ports]} {incr port} {
            if {![dict exists $nodes $node links $port]} {
                lappend free $port
            }
        }
        any $free
    }

    proc link {a b} {
        variable nodes
        set from [freePort $a]
        set to [freePort $b]
        if {$from eq "" || $to eq "" || ($a eq $b && $from == $to)} {
            return 0
        }
        dict set nodes $a links $from [list $b $to]
        dict set nodes $b links $to [list $a $from]
        return 1
    }

    proc addEndNode {letter portCount switches} {
        variable nodes
        set node [addNode $letter $portCount]
        set cabled 0
        for {set i 0} {$i < $portCount} {incr i} {
            incr cabled [link $node [any $switches]]
        }
        if {!$cabled} {
            dict unset nodes $node
        }
    }

    proc record {name node} {
        set letter [string index $name 0]
        set guid [string range $name 2 end]
        set text "vendid=0x2c9\ndevid=0x1013\nsysimgguid=0x[dict get $node system]\n"
        append text [dict get {S switchguid H caguid R rtguid} $letter]=0x$guid\n
        append text "[dict get {S Switch H Ca R Rt} $letter]\t[dict get $node ports] \"$name\"\n"
        foreach {port peer} [lsort -integer -stride 2 [dict get $node links]] {
            set own [expr {$letter eq "S" ? "" : [format (%lx) [expr {"0x$guid" + $port}]]}]
            append text "\[$port\]$own\t\"[lindex $peer 0]\"\[[lindex $peer 1]\]\n"
        }
        return $text
    }

    # Returns a dict of the text of the `net` file and of a `roots` file. The shape may set the
    # numbers of `switches`, their `ports`, extra `cables`, `adapters` and `routers`.
    proc fabric {seed {shape {}}} {
        variable nodes {}
        expr {srand($seed)}
        set shape [dict merge {switches 24 ports 36 cables 40 adapters 50 routers 0} $shape]
        # The subnet manager runs on the first node.
        set manager [addNode H 1]
        set switches {}
        for {set i 0} {$i < [dict get $shape switches]} {incr i} {
            set next [addNode S [dict get $shape ports]]
            while {![link $next [expr {$i ? [any $switches] : $manager}]]} {}
            if {$i && [draw 2]} {
                dict set nodes $next system [dict get $nodes [any $switches] system]
            }
            lappend switches $next
        }
        set leaves [lrange $switches 0 [expr {[llength $switches] / 2}]]
        for {set i 0} {$i < [dict get $shape adapters]} {incr i} {
            addEndNode H [any {1 1 2 2 4}] $leaves
        }
        for {set i 0} {$i < [dict get $shape routers]} {incr i} {
            addEndNode R 1 $switches
        }
        for {set i 0} {$i < [dict get $shape cables]} {incr i} {
            set ends [list [any $switches] [any $switches]]
            for {set parallel [any {1 1 2 3 5}]} {$parallel > 0} {incr parallel -1} {
                link {*}$ends
            }
        }
        set roots [lmap i [lrange {1 2 3} 0 [draw 3]] {string replace [any $switches] 0 1 0x}]
        dict create roots [join [lsort -unique $roots] \n]\n \
            net [join [lmap {name node} $nodes {record $name $node}] \n]
    }
}
