# What does the loss of each spine board of a chassis do to the busiest link under all-to-all?
package require ibfab
set fabric [ibfab new]
foreach plug [lsort -dictionary [$fabric system [$fabric add-system GZ Gazelle] plugs]] {
    $fabric connect [$fabric add-system H[incr host] Cougar] $plug
}
foreach spine {none spine1 spine2 spine3 spine4} {
    $fabric whatif {
        set cut [$fabric disconnect {*}[$fabric switches GZ/$spine/*]]
        set verdict [$fabric check -engine standard]
        dict with verdict {}
        puts "$spine: $cut links cut, $missing_paths paths lost, worst load $max_link_load"
    }
}
