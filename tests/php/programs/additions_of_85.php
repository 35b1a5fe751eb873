<?php
// Pipes, results that must be used, static properties that few may write, and clones with new values.
// Needs PHP: 8.5
namespace App;
require __DIR__ . '/probe.inc';

class Spy { public function __toString(): string { echo json_encode(array_map(fn($f) => [$f['function'], count($f['args'] ?? [])], array_slice(debug_backtrace(), 0, 3))); return 'spy'; } }
probe(['pipe' => fn($v) => $v |> trim(...) |> strlen(...)], ['a sp'], [new Spy()], [12], [null], [[]]);

#[\NoDiscard] function important($v) { return $v; }
#[\Deprecated] function old($v) { return $v; }
probe(['flags' => function ($name) { important($name); (void) important($name); return important(old($name)); }], ['LOW'], [1]);

class Open { public static int $total = 0; }
class Guarded { public private(set) static int $total = 0; }
class Heir extends Guarded {}
probe([
    'read' => fn($c) => $c::$total, 'static' => fn($c) => $c::$total = 2, 'static update' => fn($c) => $c::$total += 0,
], [Open::class], [Guarded::class], [Heir::class]);

class Version {
    public function __construct(public readonly int $number) {}
    public function __clone() {}
    public function with($number) { return clone($this, ['number' => $number]); }
}
probe(['clone with' => fn($number) => (new Version(1))->with($number ?: 'x')], [1], [0], [2]);
