<?php
// Fibers that suspend inside loops, inlined callees, callbacks, generators and error handlers.
require __DIR__ . '/probe.inc';

class Shared { public static $value = 0; }
function pause($value) { return Fiber::suspend($value); }
function scaled($n) { return 2 * pause($n); }
function pair($a, $b) { return [$a, $b]; }
function drive(Closure $body, $reply) {
    $fiber = new Fiber($body);
    for ($value = $fiber->start(); !$fiber->isTerminated(); $value = $reply instanceof Exception ? $fiber->throw($reply) : $fiber->resume($reply)) {
        echo json_encode($value), ' ';
        Shared::$value = $reply;
        if ($reply === null) { return 'abandoned'; }
    }
    return $fiber->getReturn();
}
probe([
    'loop' => fn($r) => drive(function () { for ($i = 0, $f = 0.5; $i < 3; $i++) { $f += scaled($i); } return $f; }, $r),
    'pending call' => fn($r) => drive(function () { try { return pair(new Tracked('pending'), scaled(1)); } finally { echo 'finally '; } }, $r),
    'state changes' => fn($r) => drive(function () { Shared::$value = 'mine'; pause(0); return get_debug_type(Shared::$value); }, $r),
    'callback' => fn($r) => drive(fn() => array_map('scaled', [1, 2]), $r),
    'generator' => fn($r) => drive(function () { foreach ((function () { yield scaled(1); yield scaled(2); })() as $v) { echo "$v "; } }, $r),
    'handler' => fn($r) => drive(function () { set_error_handler(fn() => pause('warned')); try { return fresh('ab') . [][0]; } finally { restore_error_handler(); } }, $r),
    'collected meanwhile' => function ($r) { $f = new Fiber(function () { $a = [new Tracked()]; $a = count($a) + scaled(1); return $a; }); $f->start(); gc_collect_cycles(); $f->resume($r); return $f->getReturn(); },
    'two at once' => function ($r) {
        $body = function ($step) { for ($i = $n = 0; $i < 3; $i++) { pause($n += $step); } };
        [$a, $b] = [new Fiber($body), new Fiber($body)];
        return [$a->start(1), $b->start($r), $a->resume(), $b->resume(), $a->resume()];
    },
], [3], [1.5], ['x'], [null], [new Exception('thrown in')]);
