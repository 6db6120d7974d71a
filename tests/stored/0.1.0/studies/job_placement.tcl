# Four jobs run a ring all-reduce at once on an oversubscribed tree. How much does it matter which
# hosts each gets?
# usage: ibfab shell job_placement.tcl ?FABRIC?
package require ibfab
set fabric [ibfab load [lindex [list {*}$argv fattree:radix=16,hosts=96,blocking=3] 0]]
set routing [$fabric route]
set hosts [$fabric tree-order]
set size [expr {[llength $hosts] / 4}]

expr {srand(1)}
set orders [dict create \
    packed $hosts \
    scattered [dict keys [lsort -stride 2 -index 1 -real [concat {*}[lmap host $hosts {
        list $host [expr {rand()}]
    }]]]]]

puts "placement  leaves a job  bandwidth"
dict for {placement order} $orders {
    set jobs {}
    set leaves 0
    for {set job 0} {$job < 4} {incr job} {
        set members [lrange $order [expr {$job * $size}] [expr {($job + 1) * $size - 1}]]
        lappend jobs -job ring:[join $members ,]
        incr leaves [llength [lsort -unique [lmap host $members {$fabric port $host peer_node}]]]
    }
    set share [dict get [$routing traffic {*}$jobs] throughput]
    puts [format "%-9s  %12.1f  %8.0f%%" $placement [expr {$leaves / 4.0}] [expr {100 * $share}]]
}
