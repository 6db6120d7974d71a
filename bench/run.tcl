# run.tcl [NAME...]: runs bench/NAME.bench, or all. Each prints Markdown tables, of which
# docs/performance.md shows some. `make bench` sets the environment that it needs.

source [file dirname [info script]]/helpers.tcl
source $here/../tests/support/peers.tcl

inScratch {
    foreach file [lsort [glob $here/*.bench]] {
        if {![llength $argv] || [file rootname [file tail $file]] in $argv} {
            source $file
        }
    }
}
