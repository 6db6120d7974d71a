# An engine as a program, which could be in any language: it reads the file that its last argument
# names, and prints tables. This one takes the lowest-numbered port on a shortest path.
#
#     ibfab check clusters/Ring.cables --engine 'exec:ibfab shell tcl/engines/first_port.tcl'

package require ibfab
set fabric [ibfab load [lindex $argv end]]
foreach {switch guid} [$fabric switches -fields {name guid}] {
    puts "dump_ucast_routes: Switch $guid"
    dict for {lid ports} [$fabric shortest $switch] {
        puts [format "0x%04X : %03d" $lid [lindex $ports 0]]
    }
}
