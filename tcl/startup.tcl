# What `ibfab shell` has beyond the package: ibdmsh's commands, loaded when one is first used.

namespace eval ::ibfab {}

proc ::ibfab::unknown {args} {
    if {[package provide ibdm] eq "" && [regexp {^(::)?((new_|delete_)?IB|ibdm)} [lindex $args 0]]} {
        package require ibdm
    } else {
        set args [linsert $args 0 ::unknown]
    }
    tailcall uplevel 0 $args
}

namespace unknown ::ibfab::unknown
