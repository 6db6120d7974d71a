# The reference data and the peer programs, for `make test-peers` and `make bench`.

set shared [file normalize [file dirname [info script]]/../../../shared]
if {[info exists env(IBFAB_SHARED)]} {
    set shared $env(IBFAB_SHARED)
}
if {![file isdirectory $shared/tools]} {
    error "the reference data is not in $shared; set IBFAB_SHARED"
}

set fabrics $env(IBFAB_BUILD)/fabrics
set ibutilsTypes [lindex [glob /usr/lib/*/ibdm*/ibnl] 0]
set env(IBDM_IBNL_PATH) $fabrics/ibnl

# The path of a benchmark fabric, such as ft2-648.topo or nasty-1.net. They are written once.
proc benchFabric {name} {
    if {![file exists $::fabrics]} {
        exec python3 $::shared/tools/fabrics.py $::fabrics.[pid]
        file rename $::fabrics.[pid] $::fabrics
    }
    return $::fabrics/$name
}

# What ibdmchk prints. It crashes after its verdict, so its status means nothing.
proc ibdmchk {args} {
    catch {exec sh -c {ulimit -c 0; exec stdbuf -o0 ibdmchk "$@"} sh {*}$args 2>@1} output
    return $output
}

# Its verdict on a folder of OpenSM's dumps: the `missing` paths, and if there are none whether there
# is a credit `loop`.
proc ibdmchkVerdict {folder args} {
    set output [ibdmchk -s $folder/opensm-subnet.lst -f $folder/opensm.fdbs -m /dev/null {*}$args]
    if {[regexp {Found (\d+) missing paths} $output -> missing]} {
        return [list missing $missing]
    }
    if {![regexp {(no credit loops found)|Found credit loop|credit loops in routing} $output -> none]} {
        error "ibdmchk gave no verdict: $output"
    }
    list missing 0 loop [expr {$none eq ""}]
}

# Has OpenSM route a benchmark fabric and dump to a folder. The arguments are settings of
# opensm-oracle such as ROOTS=file, and after -- those of opensm.
proc oracle {name engine lmc folder args} {
    set split [lsearch [concat $args --] --]
    exec env {*}[lrange $args 0 $split-1] $::shared/tools/opensm-oracle [benchFabric $name.net] \
        $engine $lmc $folder {*}[lrange $args $split+1 end] 2>@1
}
