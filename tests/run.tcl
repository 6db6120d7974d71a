# run.tcl KIND,... [SUITE...]: runs the suites of these kinds (unit, golden, or a folder of
# tcltest suites), or only the named ones, and prints the totals. `make test` sets the environment.

cd [file dirname [file dirname [file normalize [info script]]]]
set names [lassign $argv kinds]
set build $env(IBFAB_BUILD)
set passed 0
set failed 0
set skipped 0

# Shows what a suite prints if it fails. `totals` matches its counts of passed, skipped and failed
# tests; a kind of suite that skips none has an empty group.
proc suite {title totals args} {
    set broke [catch {exec {*}$args 2>@1} output]
    if {![regexp $totals $output -> good left bad]} {
        lassign {0 0 1} good left bad
    }
    set left [expr {$left eq "" ? 0 : $left}]
    set bad [expr {max($bad, $broke)}]
    if {$bad} {
        puts $output
    }
    puts [format "%-28s %4d ok%s%s" $title $good [expr {$bad ? ", $bad WRONG" : ""}] \
        [expr {$left ? ", $left skipped" : ""}]]
    incr ::passed $good
    incr ::failed $bad
    incr ::skipped $left
}

proc wanted {name} {
    expr {![llength $::names] || $name in $::names}
}

foreach kind [split $kinds ,] {
    switch $kind {
        unit {
            foreach file [lsort [glob tests/unit/*.c]] {
                set name [file rootname [file tail $file]]
                if {[wanted $name]} {
                    suite unit/$name {unit: (\d+) ok,() (\d+) wrong} $build/tests/unit $name
                }
            }
        }
        golden {
            if {[wanted golden] && [llength [glob -nocomplain golden/*]]} {
                suite golden {(\d+) passed,() (\d+) failed} $build/bin/ibfab regress
            }
        }
        default {
            foreach file [lsort [glob -nocomplain tests/$kind/*.test]] {
                set name [file rootname [file tail $file]]
                if {[wanted $name]} {
                    suite $kind/$name {Passed\s+(\d+)\s+Skipped\s+(\d+)\s+Failed\s+(\d+)} \
                        $build/bin/ibfab shell $file
                }
            }
        }
    }
}
puts "$passed passed, $failed failed, $skipped skipped"
exit [expr {$failed || !$passed}]
