# Do more LIDs give a pair of hosts paths that fail apart? A further path is counted as disjoint if
# it shares no switch with the pair's first path but the two at its ends.
# usage: ibfab shell lmc_diversity.tcl ?FABRIC?
package require ibfab
set fabric [ibfab load [lindex [list {*}$argv clusters/FullCbbTwoSpines.cables] 0]]

puts "LMC  engine    LIDs  further paths  disjoint"
foreach lmc {1 2} {
    foreach engine {standard enhanced} {
        $fabric whatif {
            set stat [[$fabric route -engine $engine -lmc $lmc] stat]
        }
        lassign {0 0} paths disjoint
        dict for {shared byLength} [dict get $stat common_nodes] {
            dict for {length count} $byLength {
                # A shorter path has no switch between its ends.
                if {$length < 3} continue
                incr paths $count
                incr disjoint [expr {$shared <= 2 ? $count : 0}]
            }
        }
        puts [format "%3d  %-8s %5d  %13d  %7.1f%%" $lmc $engine [dict get $stat lids] $paths \
            [expr {100.0 * $disjoint / max($paths, 1)}]]
    }
}
