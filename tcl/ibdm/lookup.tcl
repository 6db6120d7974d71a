# ibdmsh's commands: finding and listing objects.

apply {{} {
    foreach {title kind} {Node node System system Port port} {
        command IBFabric_get${title}ByGuid {f guid} [string map [list KIND $kind] {
            get fabric $f
            lookUp $::ibdm::byGuid($f,KIND) [readGuid $guid]
        }]
        command IBFabric_${title}ByGuid_get f [string map [list KIND $kind] {
            get fabric $f
            asMap $::ibdm::byGuid($f,KIND)
        }]
        if {$kind eq "port"} continue
        command IBFabric_get$title {f name} [string map [list KIND $kind] {
            get fabric $f
            lookUp $::ibdm::named($f,KIND) $name
        }]
        command IBFabric_${title}ByName_get f [string map [list KIND $kind] {
            get fabric $f
            asMap $::ibdm::named($f,KIND)
        }]
    }
} ::ibdm}

::ibdm::command IBFabric_getNodesByType {f type} {
    nodesOf $f $type
}

::ibdm::command IBFabric_getPortByLid {f lid} {
    variable byLid
    if {![info exists byLid($f)]} {noObject fabric $f}
    if {[dict exists $byLid($f) $lid]} {return [dict get $byLid($f) $lid]}
    lookUp $byLid($f) [readInteger $lid]
}

::ibdm::command IBFabric_PortByLid_get f {
    get fabric $f
    dict values [lsort -stride 2 -integer $::ibdm::byLid($f)]
}

::ibdm::command IBSystem_NodeByName_get s {
    asMap [dict get [get system $s] nodes]
}

::ibdm::command IBSystem_PortByName_get s {
    asMap [dict get [get system $s] plugs]
}

::ibdm::command IBSystem_getSysPort {s label} {
    lookUp [dict get [get system $s] plugs] $label
}

# Every plug of a system's type exists from the start.
::ibdm::command IBSystem_makeSysPort {s label} {
    IBSystem_getSysPort $s $label
}

::ibdm::command IBSystem_getSysPortNodePortByName {s label} {
    set plug [IBSystem_getSysPort $s $label]
    if {$plug ne ""} {IBSysPort_p_nodePort_get $plug}
}

proc ::ibdm::noPort {n number} {
    get node $n
    readInteger $number
    return
}

::ibfab::getter ::IBNode_getPort ::ibdm::noPort ::ibdm::slots

::ibdm::command IBNode_Ports_get n {
    portsOf $n
}

::ibdm::command IBPort_getName p {
    set fields [get port $p]
    set plug [dict get $fields p_sysPort]
    if {$plug eq ""} {
        return [IBNode_name_get [dict get $fields p_node]]/P[dict get $fields num]
    }
    return [IBSystem_name_get [IBSysPort_p_system_get $plug]]/[IBSysPort_name_get $plug]
}
