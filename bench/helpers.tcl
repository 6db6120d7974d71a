# What the benchmarks share: a scratch folder, timing, and Markdown tables.

set here [file dirname [file normalize [info script]]]
set program $env(IBFAB_BUILD)/bin/ibfab

# Runs a script in a new folder, which it then removes.
proc inScratch {script} {
    set ::scratch [exec mktemp -d]
    cd $::scratch
    try {
        uplevel 1 $script
    } finally {
        cd $::here
        file delete -force $::scratch
    }
}

# The wall time of a script.
proc seconds {script} {
    set start [clock microseconds]
    uplevel 1 $script
    expr {([clock microseconds] - $start) / 1e6}
}

# The median time of a script: of 11 runs, or of as many as start within 3 seconds.
proc median {script} {
    set times {}
    while {[llength $times] < 11 && [tcl::mathop::+ {*}$times] < 3} {
        lappend times [seconds {uplevel 1 $script}]
    }
    lindex [lsort -real $times] [expr {[llength $times] / 2}]
}

# Runs a program with its output discarded. A fault in the fabric is not an error here.
proc quietly {args} {
    try {
        exec {*}$args > /dev/null 2> $::scratch/errors
    } trap CHILDSTATUS {- details} {
        if {[lindex [dict get $details -errorcode] 2] != 1} {
            error "$args: [exec cat $::scratch/errors]"
        }
    }
}

# The median time, and the peak memory in MB, of a whole ibfab process.
proc timeIbfab {args} {
    median {quietly $::program {*}$args}
}

proc peakIbfab {args} {
    quietly /usr/bin/time -q -f %M -o $::scratch/peak $::program {*}$args
    expr {round([exec cat $::scratch/peak] / 1024.0)}
}

proc heading {args} {
    puts "\n| [join $args { | }] |\n|[string repeat ---| [llength $args]]"
}

proc row {args} {
    puts "| [join $args { | }] |"
}

proc duration {seconds} {
    expr {$seconds < 1 ? [format "%.3g ms" [expr {$seconds * 1e3}]] : [format "%.3g s" $seconds]}
}

proc ratio {peer own} {
    set ratio [expr {double($peer) / $own}]
    format [expr {$ratio < 10 ? "%.1fx" : "%.0fx"}] $ratio
}
