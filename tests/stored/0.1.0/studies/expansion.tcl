# A two-level tree of 40-port switches grows by racks of 20 hosts. When must spines be bought, and
# what does it cost to put that off? Each step prints the cables to lay and the bandwidth.
# usage: ibfab shell expansion.tcl ?PLAN.topo?
package require ibfab

proc addRack {fabric rack} {
    $fabric add-system leaf$rack MQM8700
    for {set slot 1} {$slot <= 20} {incr slot} {
        $fabric connect [$fabric add-system r${rack}n$slot HCA_1] leaf$rack 4xHDR
    }
}

# Gives each leaf so many cables to each spine, and returns how many had to be laid.
proc cableUp {fabric bundle} {
    set laid 0
    foreach leaf [$fabric systems leaf*] {
        foreach spine [$fabric systems spine*] {
            set have [llength [$fabric ports -system $leaf -peer $spine/*]]
            for {} {$have < $bundle} {incr have} {
                $fabric connect $leaf $spine
                incr laid
            }
        }
    }
    return $laid
}

set fabric [ibfab new]
puts "racks  spines  new uplinks  all-to-all"
foreach {racks spines} {4 2  8 2  8 4  8 5} {
    for {set rack [llength [$fabric systems leaf*]]} {$rack < $racks} {} {
        addRack $fabric [incr rack]
    }
    for {set spine [llength [$fabric systems spine*]]} {$spine < $spines} {} {
        $fabric add-system spine[incr spine] MQM8700
    }
    set laid [cableUp $fabric 4]
    set share [dict get [$fabric traffic -pattern alltoall] throughput]
    puts [format "%5d  %6d  %11d  %9.0f%%" $racks $spines $laid [expr {100 * $share}]]
}
if {[llength $argv]} {
    $fabric convert [lindex $argv 0]
}
