# The rows of the wide benchmark: a title, a shape of inputs.tcl, a complexity in the letters of its
# describeShapes, and a command line. A complexity covers the whole process, reading and routing too.

table Command
foreach {title shape complexity words} {
    info       damaged {S K}   {info $fabric}
    sim        damaged {S L}   {sim $fabric}
    check      damaged {S L}   {check $fabric}
    trace      damaged {S L}   {trace $fabric {*}[ends $fabric]}
    route      small   {S L}   {route $fabric -o out}
    compare    damaged {S L}   {compare $fabric --engine updn}
    design     small   {K L}   {design --hosts [dict get [sizesOf $fabric] H] --radix 64}
    diff       damaged P       {diff [saved $fabric topo] $fabric}
    "diff, by cabling alone" damaged P {diff [saved $fabric topo] $fabric --ignore-guids --ignore-names}
    health     damaged P       {health [reports $fabric] --fabric $fabric}
    testplan   small   {S L}   {testplan $fabric}
    locate     small   {S L}   {locate $fabric [results $fabric]}
    "fail, one spine" small {S L} {fail $fabric --remove spine001}
    "fail, each link" small {K S L} {fail $fabric --each link --engine balanced}
    "fail, at random" small {S L} {fail $fabric --random 1% --trials 10}
    report     small   {S L}   {report $fabric -o out}
    regress    damaged {S L}   {regress [golden $fabric]}
    ibdmchk    damaged {S L}   {ibdmchk -t [saved $fabric topo] -n node0001/U1 -p 1}
    ibdmtr     damaged P       {ibdmtr -t [saved $fabric topo] -s node0001/U1 -p 1 -d 0,1,2}
    ibtopodiff damaged P       {ibtopodiff -t [saved $fabric topo] -d [saved $fabric lst] -e}
} {
    measure $title $shape $complexity $words
}

# The rows read with `convert`, which does little else.
table Reader
foreach format {topo cables ibnetdiscover lst graphml csv xlsx} {
    measure $format damaged P [format {convert [saved $fabric %s] out --to cables} $format]
}
measure gzip damaged P {convert [compressed $fabric] out --to cables}
foreach file {opensm.fdbs opensm-lfts.dump} {
    measure $file small {S L} [format {check $fabric --tables [routed $fabric %s]} $file]
}

table Writer
foreach format {topo cables ibnetdiscover lst graphml csv xlsx dot slurm} {
    measure $format tree P "convert \$fabric out --to $format"
}

# `trace` routes the whole fabric, and does little else.
table Engine
foreach {engine complexity} {
    standard {S L} enhanced {S L} minhop {S L} updn {S L} dnup {S L} dor {S L} sssp {K L}
    dfsssp {K L} ftree {S L} balanced {K L} ar_minhop {S K} ar_updn {S K} ar_ftree {S K}
} {
    measure $engine damaged $complexity "trace \$fabric {*}\[ends \$fabric\] --engine $engine"
}

foreach engine {updn ar_updn} {
    table "Pattern, $engine"
    foreach {pattern complexity} {
        bisection {S L} shift {H H} alltoall {S L} incast {S L} stencil {S L} gex {H H} ring {S L}
        tree {S L} halving-doubling {S L} sharp {S L}
    } {
        measure $pattern [expr {$complexity eq "H H" ? "small" : "damaged"}] $complexity \
            "traffic \$fabric --pattern $pattern --engine $engine"
    }
}

table "Tcl and C"
foreach words {sim check {traffic --engine updn}} {
    measure "Tcl [lindex $words 0]" damaged {S L} "{*}\[tcl \$fabric {\$fabric $words}\]"
    measure "C [lindex $words 0]" damaged {S L} \
        "{*}\[api [lindex $words 0] \$fabric [lrange $words 1 end]\]"
}
measure "Tcl, a field of each port" damaged P {{*}[tcl $fabric {
    foreach port [$fabric ports] {$fabric port $port peer}
}]}
measure "Tcl, cut each host in a what-if" small {H P} {{*}[tcl $fabric {
    foreach host [$fabric hosts] {$fabric whatif {$fabric disconnect $host}}
}]}

table Shape
foreach shape {chain ring "254 ports" "LMC 7" "4 ports" planes "LID limit"} {
    foreach {title complexity words} {
        info     {N S K}   {info $fabric}
        sim      {N S L}   {sim $fabric}
        check    {N S L}   {check $fabric}
        balanced {N K L}   {check $fabric --engine balanced}
        traffic  {N S L + N H D} {traffic $fabric --engine minhop}
        alltoall {N S L}   {traffic $fabric --engine minhop --pattern alltoall}
    } {
        # The search of balanced takes minutes on 10,000 switches.
        set fewer [expr {$shape eq "4 ports" && $title eq "balanced"}]
        set own [expr {$fewer ? "4 ports, few" : $shape}]
        # Lanes for a ring's shortest paths are found path by path.
        if {$shape eq "ring" && $title eq "balanced"} {
            set complexity {N S L D}
        }
        measure "$own: $title" $own $complexity $words
    }
}
