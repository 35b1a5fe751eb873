<?php
// Objects that are called as functions.
require __DIR__ . '/probe.inc';

class Adder { public function __invoke($a, $b = 2) { return $a + $b; } }
class Child extends Adder {}
class Changer { public function __invoke(&$a, ...$rest) { $a++; return func_num_args(); } }
class Tracing { public function __invoke($a) { return array_column(debug_backtrace(), 'function')[0]; } public function __destruct() { echo 'gone '; } }
class Yielding { public function __invoke($a) { yield $a; } }
class Failing { public function __invoke($a) { throw new Exception('invoked'); } }
class Mute {}
function make($kind) { return $kind === 'closure' ? fn($a) => $a : ($kind === 'string' ? 'abs' : new $kind()); }
foreach (['Adder', 'Changer', 'Tracing'] as $usual) {
    probe(eval('return [ // ' . $usual . '
        "temporary" => function ($kind) { $x = 1; return [gettype(make($kind)($x)), $x]; },
        "local" => function ($kind) { $x = 1; $f = make($kind); return [gettype($f($x, $f = 3)), $x]; },
        "named" => function ($kind) { $x = 1; $f = make($kind); $alias = &$f; return [gettype($f(a: $x)), $x]; },
        "failing argument" => function ($kind) { $x = 1; return make($kind)($x, intdiv(1, $kind === "Child" ? 0 : 1)); },
    ];'), [$usual], ...singly(['Adder', 'Child', 'Changer', 'Tracing', 'Yielding', 'Failing', 'Mute', 'closure', 'string']));
}
