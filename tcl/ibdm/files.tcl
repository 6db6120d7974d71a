# ibdmsh's commands: reading and writing files.

proc ::ibdm::parse {f what importer path} {
    say "-I- Parsing $what:$path"
    guarded {
        # The folder keeps a name such as "torus:4" from being taken for a generator.
        importFrom $f $importer [list ibfab load [file join . $path]]
        say "-I- Defined [dict size $::ibdm::named($f,system)]/[dict size $::ibdm::named($f,node)]\
            systems/nodes"
        expr 0
    }
}

::ibdm::command IBFabric_parseTopology {f path} {
    parse $f "topology definition" importDesign $path
}

::ibdm::command IBFabric_parseCables {f path} {
    parse $f "cabling definition" importCables $path
}

::ibdm::command IBFabric_parseSubnetLinks {f path} {
    parse $f "Subnet file" [list importDump $path] $path
}

# ibfab reads the files of a subnet manager together, so each further one has all read again.
# Returns the count of switches that the file names and the fabric lacks.
proc ::ibdm::parseTables {f kind path} {
    variable fabric
    set files [dict replace [lookUp [get fabric $f] tableFiles] $kind [file normalize $path]]
    if {![file isfile $path] || ![file readable $path]} {return [complain "Fail to open file:$path"]}
    guarded {
        set strangers 0
        if {[dict exists $files unicast]} {
            set edits [expr {$kind eq "unicast" ? {} : [array names ::ibdm::edited [handleFor node $f *]]}]
            set edits [concat {*}[lmap n $edits {list $n $::ibdm::lft($n)}]]
            set options [concat {*}[lmap each [dict values $files] {list -tables $each}]]
            foreach finding [[makeTables $f -lmc [IBFabric_lmc_get $f] {*}$options] findings] {
                if {[dict get $finding code] eq "table-of-unknown-node" &&
                    [dict get $finding evidence file] eq [dict get $files $kind]} {
                    complain [dict get $finding message]
                    incr strangers [dict get $finding evidence count]
                }
            }
            foreach {n table} $edits {
                set ::ibdm::lft($n) $table
                set ::ibdm::edited($n) 1
            }
        } elseif {[info exists ::ibdm::made($f)]} {
            throw {IBFAB USAGE} "$path goes with recorded tables: read them with IBFabric_parseFdbFile"
        }
        dict set fabric($f) tableFiles $files
        set strangers
    }
}

apply {{} {
    foreach {title kind} {Fdb unicast MCFdb multicast PSL levels SLVL lanes} {
        command IBFabric_parse${title}File {f path} "parseTables \$f $kind \$path"
    }
} ::ibdm}

proc ::ibdm::writeLines {path lines} {
    try {
        set channel [open $path w]
        try {puts $channel [join $lines \n]} finally {close $channel}
    } trap POSIX message {
        return [complain $message]
    }
    return 0
}

proc ::ibdm::arrow {p} {
    set parts [list [IBPort_width_get $p] [IBPort_speed_get $p]]
    if {[lindex $parts 1] ni {UNKNOWN FDR10}} {lset parts 1 [lindex $parts 1]G}
    return -[join [list {*}[lsearch -all -inline -not $parts UNKNOWN] >] -]
}

# A system with no type is given one: a netlist of its own, named after it.
proc ::ibdm::typeInFile {s} {
    set type [IBSystem_type_get $s]
    expr {$type eq "Generic" ? [regsub -all {[^\w.-]} [IBSystem_name_get $s] _] : $type}
}

proc ::ibdm::netlist {s} {
    set lines [list "TOPSYSTEM [typeInFile $s]"]
    set chip {{n} {regsub -all / [regsub {^[^/]*/} [IBNode_name_get $n] {}] _} ::ibdm}
    foreach n [dict values [dict get [get system $s] nodes]] {
        lappend lines "" "NODE [expr {[isSwitch $n] ? "SW" : "CA"}] [IBNode_numPorts_get $n]\
            MT[IBNode_devId_get $n] [apply $chip $n]"
        foreach p [portsOf $n] {
            set peer [IBPort_p_remotePort_get $p]
            if {[IBPort_p_sysPort_get $p] ne ""} {
                set target [IBSysPort_name_get [IBPort_p_sysPort_get $p]]
            } elseif {$peer eq ""} {
                continue
            } elseif {[IBNode_p_system_get [IBPort_p_node_get $peer]] eq $s} {
                set target "[apply $chip [IBPort_p_node_get $peer]] [IBPort_num_get $peer]"
            } else {
                throw {IBFAB USAGE} "[IBPort_getName $p] has a cable to another system but no plug"
            }
            lappend lines "   [IBPort_num_get $p] [arrow $p] $target"
        }
    }
    return $lines
}

::ibdm::command IBFabric_dumpTopology {f path folder} {
    set files {}
    set lines {"# Each cable is listed from both ends."}
    if {[guarded {
        foreach entry [IBFabric_SystemByName_get $f] {
            set s [lindex $entry 1]
            set config [dict get [get system $s] config]
            if {$config ne ""} {set config " CFG:$config"}
            lappend lines "" "[typeInFile $s] [IBSystem_name_get $s]$config"
            foreach entry [IBSystem_PortByName_get $s] {
                lassign $entry label plug
                if {[set peer [IBSysPort_p_remoteSysPort_get $plug]] eq ""} continue
                set other [IBSysPort_p_system_get $peer]
                lappend lines "   $label [arrow [IBSysPort_p_nodePort_get $plug]] [typeInFile $other]\
                    [IBSystem_name_get $other] [IBSysPort_name_get $peer]"
            }
            if {[IBSystem_type_get $s] eq "Generic"} {
                lappend files [file join $folder [typeInFile $s].ibnl] [netlist $s]
            }
        }
        expr 0
    }]} {return 1}
    foreach {name text} [list {*}$files $path $lines] {
        if {[writeLines $name $text]} {return 1}
    }
    return 0
}

::ibdm::command IBFabric_dumpNameMap {f path} {
    writeLines $path [lmap n [nodesOf $f] {
        set lid [tcl::mathfunc::max 0 {*}[lmap p [portsOf $n] {IBPort_base_lid_get $p}]]
        format "%s 0x%04x %s" [IBNode_guid_get $n] $lid [IBNode_name_get $n]
    }]
}

::ibdm::command IBFabric_setNodeGuidsByNameMapFile {f path} {
    get fabric $f
    try {
        set channel [open $path]
        set text [try {read $channel} finally {close $channel}]
    } trap POSIX message {
        return [complain $message]
    }
    set failures 0
    set number 0
    foreach line [split [string trimleft $text \ufeff] \n] {
        incr number
        if {[regexp {^\s*(#|$)} $line]} continue
        if {![regexp -nocase {^\s*(0x[0-9a-f]{1,16})\s+\S+\s+(\S+)} $line -> guid name]} {
            incr failures [complain "$path:$number: expected a GUID, a LID and a name"]
        } elseif {[IBFabric_getNode $f $name] eq ""} {
            incr failures [complain "$path:$number: the fabric has no node $name"]
        } else {
            IBNode_guid_set [IBFabric_getNode $f $name] $guid
        }
    }
    expr {$failures > 0}
}
