# ibdmsh's commands: the getters and setters of fields, and the object wrappers.

# A handle that a setter is given: one of this kind, or none.
proc ::ibdm::readHandle {kind handle} {
    if {$handle in {"" NULL}} return
    get $kind $handle
    return $handle
}

proc ::ibdm::setGuid {kind handle text} {
    variable byGuid
    variable noGuid
    upvar #0 ::ibdm::$kind objects
    set f [fabricOf $handle]
    set old [dict get [get $kind $handle] guid]
    set guid [readGuid $text]
    if {[lookUp $byGuid($f,$kind) $old] eq $handle} {
        dict unset byGuid($f,$kind) $old
    }
    if {$guid ne $noGuid} {
        dict set byGuid($f,$kind) $guid $handle
    }
    dict set objects($handle) guid $guid
    changed $f
}

# Each field has the command that reads a new value for it, or "-" if it has no setter.
apply {{} {
    foreach {class kind fields} {
        IBFabric fabric {minLid readInteger maxLid readInteger lmc readInteger}
        IBSystem system {name {string cat} type {string cat} guid - p_fabric {readHandle fabric}}
        IBSysPort sysport {
            name {string cat} p_system {readHandle system} p_nodePort {readHandle port}
            p_remoteSysPort {readHandle sysport}
        }
        IBNode node {
            name {string cat} type readInteger guid - devId readInteger revId readInteger
            vendId readInteger attributes {string cat} rank readInteger numPorts - p_system -
            p_fabric -
        }
        IBPort port {
            num readInteger guid - base_lid readInteger width readWidth speed readSpeed
            counter1 readInteger p_node {readHandle node} p_remotePort {readHandle port}
            p_sysPort {readHandle sysport}
        }
    } {
        proc missing_$kind handle "noObject $kind \$handle"
        foreach {field reader} $fields {
            set words [list KIND $kind FIELD $field READER $reader]
            ::ibfab::getter ::${class}_${field}_get ::ibdm::missing_$kind ::ibdm::$kind $field
            if {$field eq "guid"} {
                command ${class}_guid_set {handle value} "setGuid $kind \$handle \$value"
            } elseif {$reader ne "-"} {
                command ${class}_${field}_set {handle value} [string map $words {
                    variable KIND
                    get KIND $handle
                    dict set KIND($handle) FIELD [set value [READER $value]]
                    if {"FIELD" ni {counter1 rank minLid maxLid}} {changed [fabricOf $handle]}
                    return $value
                }]
            }
        }
        command $class {name option handle} "wrap $class $kind \$name \$option \$handle"
    }
} ::ibdm}

proc ::ibdm::wrap {class kind name option handle} {
    if {$option ne "-this"} {
        throw {IBDM VALUE} "wrong # args: should be \"$class NAME -this HANDLE\""
    }
    get $kind $handle
    interp alias {} ::$name {} ::ibdm::callObject $class $handle
    return $handle
}

proc ::ibdm::callObject {class handle method args} {
    switch -- $method {
        cget {
            set field [string range [lindex $args 0] 1 end]
            if {$field eq "this"} {return $handle}
            ${class}_${field}_get $handle
        }
        configure {
            foreach {option value} $args {
                ${class}_[string range $option 1 end]_set $handle $value
            }
        }
        default {${class}_$method $handle {*}$args}
    }
}
