# ibdmsh's variables.

apply {{} {
    foreach {name value} {
        IB_UNKNOWN_NODE_TYPE 0 IB_CA_NODE 1 IB_SW_NODE 2
        FABU_LOG_NONE 0 FABU_LOG_ERROR 1 FABU_LOG_INFO 2 FABU_LOG_VERBOSE 4
        FabricUtilsVerboseLevel 1 ibdmSourceVersion undefined
    } {
        if {![info exists ::$name]} {set ::$name $value}
    }
}}
