# An engine in Tcl: each switch sends each LID by its least used port on a shortest path.
#
#     ibfab check clusters/FullCbbReindeer.cables --engine tcl:tcl/engines/least_used.tcl

proc route {fabric routing options} {
    foreach {first lmc} [$fabric hosts -fields {lid lmc}] {
        for {set offset 0} {$offset < 1 << $lmc} {incr offset} {
            set isHost([expr {$first + $offset}]) 1
        }
    }
    foreach switch [$fabric switches] {
        set uses [lrepeat 255 0]
        set entries {}
        dict for {lid ports} [$fabric shortest $switch] {
            set best [lindex $ports 0]
            foreach port $ports {
                if {[lindex $uses $port] < [lindex $uses $best]} {
                    set best $port
                }
            }
            lset uses $best [expr {[lindex $uses $best] + [info exists isHost($lid)]}]
            lappend entries $lid $best
        }
        $routing set $switch {*}$entries
    }
}
