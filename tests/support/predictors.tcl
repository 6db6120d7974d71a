# What tests/tcl/predictors.test and its namesake among the peers share.
source [file dirname [info script]]/odd.tcl

# Checksums of the tables that OpenSM 3.3.23 makes for odd fabrics, by seed, shape, engine and LMC.
set pinnedTables {
    1 {routers 3} {
        minhop 0 8a7a1584  minhop 2 9b124db4
        updn 0 c382cef9  updn 2 d02e3481
        dnup 0 ca43787b  dnup 2 b28e59fb
        dor 0 ceef1adf  dor 2 5261cc88
        sssp 0 51a2fc74  sssp 2 8aa0c0b3
        dfsssp 1 e648c432
    }
    2 {switches 7 ports 150 cables 150} {
        minhop 3 0197be12
        dor 3 58454c21
    }
}

# Writes an odd fabric, and returns the paths of its .net and .roots files.
proc oddFiles {seed shape} {
    set texts [odd::fabric $seed $shape]
    lmap kind {net roots} {writeFile odd.$kind [dict get $texts $kind]}
}

# The entries of an opensm.fdbs file, as a sorted list of switch GUIDs, each with its "LID port" rows.
proc readEntries {path} {
    set switches {}
    foreach part [lrange [split [string map {"Switch " \0} [readFile $path]] \0] 1 end] {
        set rows [regexp -all -inline -line {^0x\w+ : \d+} $part]
        lappend switches [string range $part 0 17] [string toupper [join $rows \n]]
    }
    lsort -stride 2 $switches
}

proc checksum {entries} {
    format %08x [zlib crc32 [join $entries \n]]
}

# Writes an engine's tables to the folder "own", faults and all. Returns their entries, or
# "declined". roots may be empty.
proc predict {net roots engine lmc} {
    file delete -force own
    set run [cli route $net --engine $engine --lmc $lmc --lanes 15 --force -o own \
        {*}[expr {$roots ne "" ? [list --roots $roots] : {}}]]
    if {[string match "*finds no root*" [dict get $run err]]} {
        return declined
    }
    if {![file exists own/opensm.fdbs]} {
        error "no tables: $run"
    }
    readEntries own/opensm.fdbs
}
