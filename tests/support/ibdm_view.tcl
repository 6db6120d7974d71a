# ibdmsh ibdm_view.tcl FILE: prints how ibdm sees a .topo or .cables file, a fact on each line.

set fabric [new_IBFabric]
set file [lindex $argv 0]
set parser [expr {[file extension $file] eq ".cables" ? "parseCables" : "parseTopology"}]
if {[IBFabric_$parser $fabric $file]} {
    exit 1
}
foreach entry [IBFabric_NodeByName_get $fabric] {
    lassign $entry name node
    set kind [expr {[IBNode_type_get $node] == $IB_SW_NODE ? "switch" : "adapter"}]
    set ports [IBNode_numPorts_get $node]
    puts [list node $name $kind $ports [IBNode_devId_get $node]]
    for {set number 1} {$number <= $ports} {incr number} {
        set port [IBNode_getPort $node $number]
        if {$port eq ""} continue
        if {[set plug [IBPort_p_sysPort_get $port]] ne ""} {
            puts [list plug $name $number [IBSysPort_name_get $plug]]
        }
        if {[set peer [IBPort_p_remotePort_get $port]] ne ""} {
            puts [list link $name $number [IBNode_name_get [IBPort_p_node_get $peer]] \
                [IBPort_num_get $peer] [IBPort_width_get $port] [IBPort_speed_get $port]]
        }
    }
}
