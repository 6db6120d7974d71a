# Drives a headless Chromium over its DevTools pipe. CHROMIUM names the program, if that is not
# `chromium` on the PATH.

package require json
package require json::write
json::write indented false

namespace eval browser {
    variable pipe ""
    variable session ""
    variable serial 0
    variable unread ""
    variable problems {}
    variable requests {}
}

# profile is a folder for the browser's own files.
proc browser::start {profile} {
    variable pipe
    variable session
    set command [list [expr {[info exists ::env(CHROMIUM)] ? $::env(CHROMIUM) : "chromium"}] \
        --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe \
        --user-data-dir=$profile]
    if {[exec id -u] == 0} {
        # Chromium refuses to start as root otherwise.
        lappend command --no-sandbox
    }
    set pipe [open |[list sh -c {exec "$@" 3<&0 4>&1 > /dev/null 2>&1} sh {*}$command] r+]
    fconfigure $pipe -translation lf -encoding utf-8 -blocking 0 -eofchar {}
    set target [dict get [call Target.createTarget url {"about:blank"}] targetId]
    set session [dict get [call Target.attachToTarget targetId \"$target\" flatten true] sessionId]
    foreach domain {Page Runtime Network Log} {
        call $domain.enable
    }
    call Emulation.setDeviceMetricsOverride width 1280 height 1000 deviceScaleFactor 1 mobile false
}

# The browser ends when its pipe does.
proc browser::stop {} {
    variable pipe
    fconfigure $pipe -blocking 1
    catch {close $pipe}
}

proc browser::receive {} {
    variable pipe
    variable unread
    set deadline [expr {[clock seconds] + 60}]
    while {[set end [string first \0 $unread]] < 0} {
        if {[eof $pipe] || [clock seconds] > $deadline} {
            error "Chromium does not answer"
        }
        append unread [set more [read $pipe]]
        if {$more eq ""} {
            after 2
        }
    }
    set message [string range $unread 0 $end-1]
    set unread [string range $unread $end+1 end]
    json::json2dict $message
}

# The arguments are names and their values in JSON. Events that come meanwhile are noted.
proc browser::call {method args} {
    variable pipe
    variable session
    variable serial
    set members [list id [incr serial] method \"$method\" params [json::write object {*}$args]]
    if {$session ne ""} {
        lappend members sessionId \"$session\"
    }
    puts -nonewline $pipe [json::write object {*}$members]\0
    flush $pipe
    while {![dict exists [set message [receive]] id]} {
        set details [dict get $message params]
        switch -- [dict get $message method] {
            Network.requestWillBeSent {lappend ::browser::requests [dict get $details request url]}
            Runtime.exceptionThrown - Runtime.consoleAPICalled - Log.entryAdded {
                lappend ::browser::problems $details
            }
        }
    }
    if {[dict exists $message error]} {
        error "$method: [dict get $message error]"
    }
    dict get $message result
}

# The value of a JavaScript expression. `one` and `all` select among the elements that are shown.
proc browser::value {expression} {
    set script "{const all = selector => \[...document.querySelectorAll(selector)\]
        .filter(each => each.checkVisibility()), one = selector => all(selector)\[0\]; $expression}"
    set reply [call Runtime.evaluate expression [json::write string $script] returnByValue true \
        awaitPromise true]
    if {[dict exists $reply exceptionDetails]} {
        error "$expression: [dict get $reply result]"
    }
    expr {[dict exists $reply result value] ? [dict get $reply result value] : ""}
}

proc browser::await {expression} {
    set deadline [expr {[clock seconds] + 60}]
    while {[value "Boolean($expression)"] ne "true"} {
        if {[llength $::browser::problems] || [clock seconds] > $deadline} {
            error "waited in vain for $expression: $::browser::problems"
        }
        after 20
    }
}

# Opens a file, and forgets the problems and requests of the last.
proc browser::visit {path} {
    variable problems {}
    variable requests {}
    value {window.stale = true}
    if {[dict exists [call Page.navigate url [json::write string file://[file normalize $path]]] errorText]} {
        error "cannot open $path"
    }
    await {!window.stale && document.readyState === 'complete' &&
        one('.entry.ready')}
}

# Clicks the middle of an element with the mouse, as a user would.
proc browser::click {expression} {
    lassign [value "const target = $expression; target.scrollIntoView({block: 'center'});
        const box = target.getBoundingClientRect(); \[box.x + box.width / 2, box.y + box.height / 2\]"] x y
    foreach type {mousePressed mouseReleased} {
        call Input.dispatchMouseEvent type \"$type\" x $x y $y button {"left"} clickCount 1
    }
}

# Replaces the text of an input, and presses Enter if asked.
proc browser::type {name text {enter 0}} {
    click "one('input\[name=$name\]')"
    value {document.activeElement.select()}
    call Input.insertText text [json::write string $text]
    if {$enter} {
        call Input.dispatchKeyEvent type {"keyDown"} key {"Enter"} text {"\r"} windowsVirtualKeyCode 13
    }
}
