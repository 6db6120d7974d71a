# A ring of switches has a credit loop on shortest paths. Two engines of a few lines break it: one
# gives up a cable, and the other spends a second lane.
# usage: ibfab shell custom_engine.tcl
package require ibfab

# Routes as if the cable from S5 to S1 were not there.
ibfab engine cut {apply {{fabric routing options} {
    $fabric whatif {
        $fabric disconnect {*}[$fabric ports -system S5 -peer S1/*]
        set line [$fabric route -engine minhop]
        set tables [lmap switch [$fabric switches] {$line table $switch}]
    }
    foreach switch [$fabric switches] table $tables {
        for {set lid 1} {$lid < [llength $table]} {incr lid} {
            $routing set $switch $lid [lindex $table $lid]
        }
    }
}}}

# Keeps the shortest paths, and moves those that use that cable to lane 1.
ibfab engine dateline {apply {{fabric routing options} {
    $routing assign [$fabric route -engine minhop]
    foreach from [$fabric hosts] {
        foreach to [$fabric hosts] {
            set switches [$routing path $from $to -nodes]
            if {"S5/U1" in $switches && "S1/U1" in $switches} {
                $routing level $from $to 1
            }
        }
    }
}}}

set fabric [ibfab load clusters/Ring.cables]
puts "engine    lanes  loops  longer paths  busiest link"
foreach engine {minhop cut dateline} {
    set verdict [$fabric check -engine $engine]
    puts [format "%-8s  %5d  %5d  %12d  %12d" $engine {*}[lmap key {
        lanes credit_loops non_shortest max_link_load
    } {dict get $verdict $key}]]
}
