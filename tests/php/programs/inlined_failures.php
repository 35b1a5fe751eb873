<?php
// Warnings and exceptions that arise on the rare paths of inlined callees.
require __DIR__ . '/probe.inc';

set_error_handler(function ($level, $message, $file, $line) {
    echo "[$message @$line in ", implode(' < ', array_map(fn($f) => $f['function'] . ':' . ($f['line'] ?? 0), array_slice(debug_backtrace(), 1, 3))), '] ';
});
function element($list, $key) {
    return $list[$key];
}
function ratio($a, $b) {
    $kept = new Tracked('callee');
    return intdiv($a, 1) % $b;
}
function sum($list, $key) {
    return element($list, 0)
        + element($list, $key);
}
function typed(int $n): int { return $n * 2; }
function guarded($a, $b) { try { return ratio($a, $b); } catch (DivisionByZeroError $e) { return count($e->getTrace()); } }
function triple($a, $b, $c) { return $b; }
probe([
    'warning' => fn($v) => 1 + sum([5, 6], $v), 'silenced' => fn($v) => [@sum([5, 6], $v), error_reporting()],
    'throws' => function ($v) { $mine = new Tracked('caller'); return triple(new Tracked('pending'), ratio(7, $v), 0); },
    'caught inside' => fn($v) => guarded(7, $v), 'types' => fn($v) => typed(typed($v)), 'in a rope' => fn($v) => "a{$v}b" . fresh('xy') . ratio(9, $v),
    'caught outside' => function ($v) { $n = 0; foreach ([1, $v, 1] as $d) { try { $n += 10; $n += ratio(5, $d); $n += 100; } catch (Error $e) { echo $n, ' ', $e->getTrace()[0]['function'] ?? '', ' '; } } return $n; },
], [1], [0], [2], [0.5], ['x'], [null], [PHP_INT_MAX]);
