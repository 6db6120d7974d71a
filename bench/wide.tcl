# wide.tcl [WORD...]: times the rows of wide/rows.tcl, or those whose table or title holds one of the
# words, on three sizes of fabric. `make bench-wide` sets the environment that it needs.
#
# A time is the CPU time of a whole process on one thread: the least of 5 runs, or of as many as
# start within 0.3 s. "Grows" is the large time over the middle one, each less the time that the
# program takes to start. "May grow" is the same ratio of the row's complexity. "All cores" is the
# wall time of the large run with threads; OMP_NUM_THREADS=1 leaves it out.

source [file dirname [info script]]/helpers.tcl
source $here/wide/inputs.tcl

set cpuLimit 60
set threaded [expr {![info exists env(OMP_NUM_THREADS)] || $env(OMP_NUM_THREADS) != 1}]

# The CPU time, wall time and peak kB of one run, or nothing if it meets the limit.
proc usage {environment command} {
    set failed [catch {
        quietly env {*}$environment $::env(IBFAB_BUILD)/bench/usage $::cpuLimit usage {*}$command
    } message]
    set used [exec cat usage]
    if {$failed && [lindex $used 0] < 0.9 * $::cpuLimit} {
        error $message
    }
    expr {$failed ? "" : $used}
}

proc leastUsage {environment column command} {
    set runs {}
    for {set spent 0} {[llength $runs] < 5 && $spent < 0.3} {} {
        set used [usage $environment $command]
        if {$used eq ""} return
        lappend runs $used
        set spent [expr {$spent + [lindex $used $column]}]
    }
    lindex [lsort -real -index $column $runs] 0
}

proc timeCell {used column} {
    expr {$used eq "" ? "over $::cpuLimit s" : [duration [lindex $used $column]]}
}

# A complexity such as "S L + P", for a fabric.
proc work {complexity fabric} {
    set sizes [sizesOf $fabric]
    set sum 0
    foreach term [split $complexity +] {
        set factors [lmap letter $term {dict get $sizes $letter}]
        set sum [expr {$sum + [tcl::mathop::* 1.0 {*}$factors]}]
    }
    return $sum
}

proc table {title} {
    set ::table $title
    set ::headed 0
}

# A row. `words` is a command line, in which $fabric and commands in brackets are substituted.
proc measure {title shape complexity words} {
    set text "$::table $title"
    if {[llength $::argv] && ![llength [lmap word $::argv {
        if {[string first [string tolower $word] [string tolower $text]] < 0} continue
    }]]} return
    if {!$::headed} {
        heading $::table Tiny Middle Large {*}[expr {$::threaded ? {{All cores}} : {}}] "Peak MB" \
            Complexity "May grow" Grows
        set ::headed 1
    }
    set fabrics [fabricsOf $shape]
    foreach fabric $fabrics name {tiny middle large} {
        set command [eval list $words]
        if {![file executable [lindex $command 0]]} {
            set command [linsert $command 0 $::program]
        }
        set $name [leastUsage OMP_NUM_THREADS=1 0 $command]
        lappend cells [timeCell [set $name] 0]
    }
    if {$::threaded} {
        lappend cells [expr {$large eq "" ? "" : [timeCell [leastUsage {} 1 $command] 1]}]
    }
    lassign {} peak grows
    if {$large ne "" && $middle ne ""} {
        set peak [expr {round([lindex $large 2] / 1024.0)}]
        set grows [ratio [expr {[lindex $large 0] - $::startUp}] \
            [expr {max([lindex $middle 0] - $::startUp, 1e-4)}]]
    }
    row $title {*}$cells $peak $complexity \
        [ratio [work $complexity [lindex $fabrics 2]] [work $complexity [lindex $fabrics 1]]] $grows
    file delete -force out
}

inScratch {
    set startUp [lindex [leastUsage {} 0 [list $program --version]] 0]
    puts "The program starts in [duration $startUp]."
    source $here/wide/rows.tcl
    describeShapes
}
