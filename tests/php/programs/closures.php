<?php
// Captures, rebinding, and many closures that share one body.
require __DIR__ . '/probe.inc';

class Owner { private $secret = 'owner'; public function reader() { return function () { return [$this->secret, static::class, self::class]; }; } public function add($n) { return $n + 1; } }
class Heir extends Owner {} class Thief { public $padding = 0; private $secret = 'thief'; }
function adder($n) { return fn($x) => $x + $n; }
function counter() { return function () { static $n = 0; return ++$n; }; }
function compose(...$steps) { return function ($x) use ($steps) { foreach ($steps as $step) { $x = $step($x); } return $x; }; }
probe([
    'by value' => function ($v) { $f = function () use ($v) { $old = $v; $v = 'inner'; return $old; }; $v = 'outer'; return [$f(), $f(), $v]; },
    'by reference' => function ($v) { $f = function () use (&$v) { return $v .= '+'; }; $f(); $v .= '-'; return [$f(), $v]; },
    'same body' => fn($v) => compose(adder(1), adder($v), abs(...), (new Owner())->add(...))(10),
    'own statics' => function ($v) { $a = counter(); $b = counter(); $a(); return [$a(), $b(), (clone $a)()]; },
    'recursive' => function ($v) { $f = function ($n) use (&$f, $v) { return $n ? $f($n - 1) + $v : 0; }; $r = $f(3); $f = null; return $r; },
    'frees itself' => function ($v) { $t = new Tracked(); $f = function () use (&$f, $t) { $f = null; echo 'running '; }; unset($t); $f(); echo 'returned '; },
    'undefined' => function ($v) { if (is_int($v)) { $x = 1; } return [(function () use ($x) { return $x; })(), (fn() => $x)()]; },
], [2], [2.5], ['3'], [null], [PHP_INT_MAX]);
$reader = (new Owner())->reader();
probe(['scope' => fn($f) => $f()], [$reader], [(new Heir())->reader()], [$reader->bindTo(new Thief(), Thief::class)], [$reader->bindTo(new Thief())], [fn() => $reader->call(new Thief())]);
