# Help, and the completion of words at the prompt. Both are drawn from `ibfab subcommands`.

namespace eval ::ibfab {
    variable classes {ibfab ibfab fabric FABRIC routing ROUTING}
}

proc ::ibfab::overview {} {
    variable classes
    set lines {}
    dict for {class title} $classes {
        set shared {}
        lappend lines $title:
        dict for {name about} [ibfab subcommands $class] {
            if {$class ne "ibfab" && [dict get $about in_table]} {
                lappend shared $name
            } else {
                lappend lines [format "  %-12s %s" $name [dict get $about summary]]
            }
        }
        if {[llength $shared]} {
            lappend lines "  and, as above: [join $shared {, }]"
        }
        lappend lines ""
    }
    lappend lines "`ibfab help NAME` gives the arguments of one."
    join $lines \n
}

proc ::ibfab::describe {title name about} {
    set lines [list [string trimright "$title $name [dict get $about usage]"]]
    lappend lines "  [string map [list \n "\n  "] [dict get $about description]]"
    dict for {option details} [dict get $about options] {
        lappend lines [format "  %-22s %s" "$option [dict get $details value]" [dict get $details help]]
    }
    join $lines \n
}

proc ::ibfab::help {{name ""}} {
    variable classes
    if {$name eq ""} {return [overview]}
    set parts {}
    dict for {class title} $classes {
        set all [ibfab subcommands $class]
        if {[dict exists $all $name] && ($class eq "ibfab" || ![dict get $all $name in_table])} {
            lappend parts [describe $title $name [dict get $all $name]]
        }
    }
    if {![llength $parts]} {
        throw {IBFAB USAGE} "there is no subcommand '$name'; `ibfab help` lists them"
    }
    join $parts \n\n
}

# What a word stands for, if that can be told without running anything.
proc ::ibfab::valueOf {word} {
    if {[regexp {^\$(\w+)$} $word -> name] && [info exists ::$name] && ![array exists ::$name]} {
        return [set ::$name]
    }
    return $word
}

# "fabric", "routing" or "ibfab" for the commands of those kinds, else "".
proc ::ibfab::classOf {command} {
    if {[namespace which $command] ne "" &&
        [regexp {^(?:::)?ibfab(?:::(fabric|routing)\d+)?$} $command -> class]} {
        expr {$class eq "" ? "ibfab" : $class}
    }
}

proc ::ibfab::fileNames {word} {
    set folder [string range $word 0 [string last / $word]]
    lmap name [glob -nocomplain -tails -directory [expr {$folder eq "" ? "." : $folder}] *] {
        string cat $folder $name [expr {[file isdirectory $folder$name] ? "/" : ""}]
    }
}

proc ::ibfab::partNames {fabric word} {
    set names [concat [$fabric systems] [$fabric nodes]]
    if {[string match */* $word]} {
        lappend names {*}[$fabric ports]
    }
    return $names
}

proc ::ibfab::candidates {words word} {
    if {[string index $word 0] eq "\$"} {
        return [lmap name [info globals] {string cat \$ $name}]
    }
    if {![llength $words]} {
        if {[regexp {^((new_|delete_)?IB|ibdm)} $word]} {package require ibdm}
        return [uplevel #0 info commands]
    }
    set words [lmap each $words {valueOf $each}]
    lassign $words command name
    if {$command eq "help"} {
        return [concat {*}[lmap class {ibfab fabric routing} {dict keys [ibfab subcommands $class]}]]
    }
    set class [classOf $command]
    if {$class eq ""} {return [fileNames $word]}
    set all [ibfab subcommands $class]
    if {[llength $words] == 1} {return [dict keys $all]}
    if {$name eq "help"} {return [candidates help $word]}
    set options [expr {[dict exists $all $name] ? [dict get $all $name options] : {}}]
    if {[string index $word 0] eq "-"} {return [dict keys $options]}
    set previous [lindex $words end]
    if {$previous eq "-engine"} {return [dict keys [ibfab engines]]}
    if {![dict exists $options $previous] || ![dict get $options $previous is_path]} {
        foreach each $words {
            switch [classOf $each] {
                fabric {return [partNames $each $word]}
                routing {return [partNames [$each fabric] $word]}
            }
        }
    }
    fileNames $word
}

# For the text before the cursor: what to insert, and the words that would fit.
proc ::ibfab::complete {line} {
    # Finished substitutions count as one word each.
    while {[regsub {\[[^][]*\]} $line _ line]} {}
    regexp {[^[;\{\n]*$} $line command
    regexp {[^\s"]*$} $command word
    set words [regexp -all -inline {\S+} [string range $command 0 end-[string length $word]]]
    set matches [tcl::prefix all [lsort -unique [candidates $words $word]] $word]
    set rest [string range [tcl::prefix longest $matches $word] [string length $word] end]
    if {[llength $matches] == 1 && ![string match */ [lindex $matches 0]]} {
        append rest " "
    }
    list $rest $matches
}

# The same for the prompt: what to insert, and else what to show.
proc ::ibfab::offer {line} {
    lassign [complete $line] rest matches
    set shown [join [lrange [lsort -dictionary $matches] 0 99] "  "]
    if {[llength $matches] > 100} {
        append shown "  and [expr {[llength $matches] - 100}] more"
    }
    list $rest $shown
}
