# How does a fat tree fare as cables fail, by engine? Prints a CSV row for each combination.
# usage: ibfab shell sweep.tcl ?FABRIC? > sweep.csv
package require ibfab
set fabric [ibfab load [lindex [list {*}$argv fattree:radix=16,hosts=128] 0]]
set cables [$fabric links -kind switch -peer_kind switch -fields name]
set columns {unreachable credit_loops max_link_load link_load_bound}

expr {srand(1)}
set failures {}
puts [join [list failed engine {*}$columns throughput] ,]
foreach count {0 2 8} {
    # Each step loses the cables of the step before, and more.
    while {[llength $failures] < min($count, [llength $cables])} {
        set cable [lindex $cables [expr {int(rand() * [llength $cables])}]]
        if {$cable ni $failures} {lappend failures $cable}
    }
    $fabric whatif {
        $fabric disconnect {*}$failures
        foreach engine {minhop updn balanced} {
            set routing [$fabric route -engine $engine]
            set verdict [$routing check]
            set share [dict get [$routing traffic -pattern bisection] throughput]
            puts [join [list [llength $failures] $engine \
                {*}[lmap key $columns {dict get $verdict $key}] [format %.3f $share]] ,]
        }
    }
}
