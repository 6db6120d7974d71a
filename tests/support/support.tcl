# What the tcltest suites share. A suite sources this first and calls `finish` last. Its tests run
# in an empty scratch folder, which has links to the source tree's clusters/, golden/ and tcl/.

package require tcltest
package require json
namespace import tcltest::test
encoding system utf-8

set root [file dirname [file dirname [file dirname [file normalize [info script]]]]]
set program $env(IBFAB_BUILD)/bin/ibfab
set scratch [exec mktemp -d]
cd $scratch
tcltest::configure -tmpdir $scratch
foreach folder {clusters golden tcl} {
    file link -symbolic $folder $root/$folder
}

proc finish {} {
    cd $::root
    tcltest::cleanupTests
    file delete -force $::scratch
}

proc readFile {path} {
    set channel [open $path]
    fconfigure $channel -translation lf
    try {read $channel} finally {close $channel}
}

# Returns the path.
proc writeFile {path text} {
    file mkdir [file dirname $path]
    set channel [open $path w]
    try {puts -nonewline $channel $text} finally {close $channel}
    return $path
}

# Runs any program, and returns a dict of its `status`, and of the text of `out` and `err`.
proc runProgram {args} {
    set status 0
    try {
        exec {*}$args > $::scratch/.out 2> $::scratch/.err
    } trap CHILDSTATUS {- details} {
        set status [lindex [dict get $details -errorcode] 2]
    } trap CHILDKILLED {- details} {
        set status [lindex [dict get $details -errorcode] 2]
    }
    dict create status $status out [readFile $::scratch/.out] err [readFile $::scratch/.err]
}

# The same for ibfab.
proc cli {args} {
    runProgram $::program {*}$args
}

# A command's JSON as a dict. Exit status 2 is an error.
proc cliJson {args} {
    set run [cli {*}$args --json]
    if {[dict get $run status] ni {0 1}} {
        error "status [dict get $run status]: [dict get $run err]"
    }
    json::json2dict [dict get $run out]
}

# The message of a command that must exit with 2 and print no result.
proc cliRefusal {args} {
    set run [cli {*}$args]
    if {[dict get $run status] != 2 || [dict get $run out] ne ""} {
        error "not refused: $run"
    }
    string trimright [dict get $run err]
}

# The values of some keys of a dict, and of one key in each of a list of dicts.
proc pick {dict args} {
    lmap key $args {dict get $dict {*}$key}
}

proc column {rows key} {
    lmap row $rows {dict get $row $key}
}
