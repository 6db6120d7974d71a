# The fabrics and files that the wide benchmark reads. Each is made when a row first needs it.

package require ibfab

# Each shape has a command that gives a fabric of some size, and a tiny, a middle and a large size.
# The last is ten times the one before.
set shapes {
    tree        {{format fattree:radix=32,hosts=%d} 64 800 8000}
    damaged     {damagedTree 64 800 8000}
    small       {damagedTree 64 200 2000}
    chain       {{format mesh:dims=%d} 8 200 2000}
    ring        {{format torus:dims=%d} 8 100 1000}
    "254 ports" {{format fattree:radix=254,hosts=%d} 256 1600 16000}
    "LMC 7"     {highestLmc 8 36 360}
    "4 ports"   {{format jellyfish:degree=3,switches=%d} 8 1000 10000}
    "4 ports, few" {{format jellyfish:degree=3,switches=%d} 8 100 1000}
    planes      {planes 4 400 4000}
    "LID limit" {{format fattree:radix=64,hosts=%d} 64 4527 45272}
}
set used {}

proc fabricsOf {shape} {
    set sizes [lassign [dict get $::shapes $shape] maker]
    dict set ::used $shape [lmap size $sizes {{*}$maker $size}]
    dict get $::used $shape
}

# Runs a script that writes $path, unless that exists.
proc once {name script} {
    upvar path path
    set path [regsub -all {[:=,]} $name -]
    if {![file exists $path]} {
        uplevel 1 $script
    }
    return $path
}

proc writeText {path text} {
    set channel [open $path w]
    try {puts $channel $text} finally {close $channel}
}

# A fat tree that has lost one in a hundred of its cables between switches, and so its symmetry.
proc damagedTree {hosts} {
    once damaged-$hosts.ibnetdiscover {
        set fabric [ibfab load fattree:radix=32,hosts=$hosts]
        expr {srand(1)}
        foreach {end peer} [$fabric links -kind switch -peer_kind switch] {
            if {rand() < 0.01} {
                $fabric disconnect $end
            }
        }
        $fabric convert $path
        $fabric destroy
    }
}

proc highestLmc {hosts} {
    once lmc-$hosts.ibnetdiscover {ibfab convert fattree:radix=12,hosts=$hosts $path -lmc 7}
}

# Each plane is two switches, with a port of each of four servers that it shares with one other.
proc planes {count} {
    once planes-$count.cables {
        for {set plane 0} {$plane < $count} {incr plane} {
            lappend lines "SW_8 a$plane P8 SW_8 b$plane P8"
            foreach switch {a a b b} port {1 2 1 2} {
                lappend lines "SW_8 $switch$plane P$port HCA_1 n[expr {$plane / 2}]$switch$port\
                    U1/P[expr {$plane % 2 + 1}]"
            }
        }
        writeText $path [join $lines \n]
    }
}

# By the letters of the complexities, as sizes of one plane; N is the number of planes.
proc sizesOf {fabric} {
    if {![info exists ::sizes($fabric)]} {
        set info [ibfab info $fabric]
        set lmc [expr {[string match lmc-* $fabric] ? 7 : 0}]
        dict with info {
            set ::sizes($fabric) [dict map {letter count} [list S $switches H $hosts P $links \
                K $switch_links L [expr {$switches + ($hosts << $lmc)}]] {expr {$count / $planes}}]
            lappend ::sizes($fabric) N $planes D [expr {$diameter + 1}]
        }
    }
    return $::sizes($fabric)
}

proc describeShapes {} {
    if {![dict size $::used]} {
        error "no row has any of the words: $::argv"
    }
    heading "Large fabric" "N: planes" "S: switches" "H: hosts" "L: LIDs" "P: cables" \
        "K: between switches" "D: switches on a path"
    dict for {shape fabrics} $::used {
        row $shape {*}[lmap letter {N S H L P K D} {dict get [sizesOf [lindex $fabrics 2]] $letter}]
    }
}

proc saved {fabric format} {
    once $fabric.$format {quietly $::program convert $fabric $path --to $format}
}

proc compressed {file} {
    once $file.gz {exec gzip -1 < $file > $path}
}

proc routed {fabric file} {
    file join [once $fabric.tables {quietly $::program route $fabric --engine updn -o $path}] $file
}

# A test plan with its results, of which one in 200 is slow.
proc results {fabric} {
    once $fabric.results {
        quietly $::program testplan $fabric -o plan.csv
        set rows [lassign [split [exec cat plan.csv] \n] lines]
        foreach row $rows {
            lappend lines $row[expr {[lindex [split $row ,] 4] / ([incr count] % 200 ? 1 : 4)}]
        }
        writeText $path [join $lines \n]
    }
}

# A folder with a health report from each host.
proc reports {fabric} {
    once $fabric.reports {
        file mkdir $path
        for {set host 1} {$host <= [dict get [sizesOf $fabric] H]} {incr host} {
            writeText $path/[format node%04d.json $host] {{"rdma": {"devices": [{"name": "mlx5_0",
                "ports": [{"port": "1", "rate": "400 Gb/sec (4X NDR)", "state": "4: ACTIVE"}]}]}}}
        }
    }
}

# A folder with one case and its golden file.
proc golden {fabric} {
    once $fabric.golden {
        file mkdir $path
        writeText $path/one.case "fabric = ../[saved $fabric topo]"
        ibfab regress $path -update
    }
}

# The first host and the last.
proc ends {fabric} {
    set handle [ibfab load $fabric]
    set hosts [$handle hosts]
    $handle destroy
    list [lindex $hosts 0] [lindex $hosts end]
}

# The command line that runs a script in which $fabric is a handle.
proc tcl {fabric script} {
    writeText script.tcl "set fabric \[ibfab load [list $fabric] -lmc 0\]\n$script"
    list shell script.tcl
}

proc api {command args} {
    list $::env(IBFAB_BUILD)/bench/api $command {*}$args
}
