# ibdmsh's commands: what all of them share.
#
# ibdm lets a script store any name, LID or pointer in any order, which a fabric of ibfab would
# refuse. So its objects are kept here, as dicts in an array for each kind, by handle. Files, engines
# and checks are ibfab's: bridge.tcl carries a fabric across.

namespace eval ::ibdm {
    foreach kind {fabric system sysport node port} {
        variable $kind
        array set $kind {}
    }
    unset kind

    # By fabric and kind, dicts of handles: by name, and by GUID.
    variable named
    variable byGuid
    # By fabric, a dict of ports by LID.
    variable byLid
    # By node, a list of its ports by number, with "" for one that does not exist.
    variable slots

    variable log ""
    variable logging 0
    variable noGuid 0x0000000000000000
}

# Defines a global command whose body runs in this namespace.
proc ::ibdm::command {name arguments body} {
    proc $name $arguments $body
    namespace export $name
    namespace eval :: [list namespace import -force ::ibdm::$name]
}

proc ::ibdm::say {args} {
    variable logging
    variable log
    foreach line $args {
        if {$logging} {append log $line \n} else {puts $line}
    }
}

# Reports a failure as ibdm's commands do, and gives their result for it.
proc ::ibdm::complain {message} {
    say {*}[lmap line [split $message \n] {string cat "-E- " $line}]
    return 1
}

proc ::ibdm::histogramText {counts} {
    join [lmap {bin count} [lsort -stride 2 -integer $counts] {format "%4d   %d\n" $bin $count}] ""
}

# Runs the rest of a command, which gives 1 if ibfab refuses its input.
proc ::ibdm::guarded {script} {
    try {
        uplevel 1 $script
    } trap {IBFAB STOPPED} {message options} {
        return -options $options $message
    } trap IBFAB message {
        complain $message
    }
}

proc ::ibdm::noObject {kind handle} {
    throw {IBDM HANDLE} "'$handle' is not the handle of a $kind"
}

# The fields of an object.
proc ::ibdm::get {kind handle} {
    upvar #0 ::ibdm::$kind objects
    if {![info exists objects($handle)]} {
        noObject $kind $handle
    }
    return $objects($handle)
}

proc ::ibdm::fabricOf {handle} {
    return fabric:[lindex [split $handle :] 1]
}

proc ::ibdm::handleFor {kind f name} {
    return $kind:[string range $f 7 end]:$name
}

# The handle, if there is such an object.
proc ::ibdm::existing {kind handle} {
    expr {[info exists ::ibdm::${kind}($handle)] ? $handle : ""}
}

proc ::ibdm::lookUp {dict key} {
    if {[dict exists $dict $key]} {dict get $dict $key}
}

# A dict as ibdm's maps are: pairs, in byte order.
proc ::ibdm::asMap {dict} {
    lmap {key value} [lsort -stride 2 $dict] {list $key $value}
}

proc ::ibdm::nodesOf {f {type 0}} {
    variable named
    variable node
    get fabric $f
    lmap {- n} [lsort -stride 2 $named($f,node)] {
        if {$type && [dict get $node($n) type] != $type} continue
        set n
    }
}

proc ::ibdm::switchesOf {f} {
    nodesOf $f 2
}

proc ::ibdm::isSwitch {n} {
    expr {[IBNode_type_get $n] == 2}
}

# The ports of a node that exist, in order.
proc ::ibdm::portsOf {n} {
    variable slots
    if {![info exists slots($n)]} {noObject node $n}
    lsearch -all -inline -exact -not $slots($n) {}
}

# For each cabled port of a node, in order: the port, the port at the far end, and that one's node.
proc ::ibdm::linksOf {n} {
    set links {}
    foreach p [portsOf $n] {
        if {[set peer [IBPort_p_remotePort_get $p]] ne ""} {
            lappend links $p $peer [IBPort_p_node_get $peer]
        }
    }
    return $links
}

proc ::ibdm::readGuid {text} {
    if {![regexp -nocase {^\s*(?:0x)?([0-9a-f]{1,16})\s*$} $text -> digits]} {
        throw {IBDM VALUE} "'$text' is not a GUID"
    }
    return 0x[string range 0000000000000000[string tolower $digits] end-15 end]
}

proc ::ibdm::readInteger {text} {
    if {![string is entier -strict $text]} {
        throw {IBDM VALUE} "'$text' is not a whole number"
    }
    expr {$text}
}

proc ::ibdm::readWidth {text} {
    expr {$text in {1x 2x 4x 8x 12x} ? $text : "UNKNOWN"}
}

proc ::ibdm::readSpeed {text} {
    if {$text in {2.5 5 10 FDR10 14 25 50 100 200}} {return $text}
    return UNKNOWN
}

::ibdm::command ibdmUseInternalLog {} {
    variable logging 1
    return 0
}

::ibdm::command ibdmUseCoutLog {} {
    variable logging 0
    return 0
}

::ibdm::command ibdmGetAndClearInternalLog {} {
    variable log
    try {set log} finally {set log ""}
}
