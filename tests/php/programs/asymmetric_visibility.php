<?php
// Properties that all may read and few may write, and readonly ones during a clone.
// Needs PHP: 8.5
require __DIR__ . '/probe.inc';

class Open { public int $count = 0; public array $list = []; public static int $total = 0; public function bump() { return ++$this->count; } }
class Guarded { public private(set) int $count = 0; public protected(set) array $list = []; public private(set) static int $total = 0; public function bump() { $this->list[] = 1; return ++$this->count; } }
class Heir extends Guarded { public function bump() { $this->list[] = 2; return $this->count = 5; } }
probe([
    'read' => fn($c) => [(new $c())->count, $c::$total], 'inside' => fn($c) => (new $c())->bump(), 'write' => fn($c) => same(new $c())->count = 1, 'update' => fn($c) => same(new $c())->count++,
    'append' => fn($c) => same(new $c())->list[] = 1, 'static' => fn($c) => $c::$total = 2, 'static update' => fn($c) => $c::$total += 0,
    'reference' => function ($c) { $o = new $c(); $r = &$o->count; }, 'unset' => function ($c) { $o = new $c(); unset($o->count); },
], ['Open'], ['Guarded'], ['Heir']);
class Version {
    public function __construct(public readonly int $number, private $writes) {}
    public function __clone() { for ($i = 0; $i < $this->writes; $i++) { $this->number = $this->number + 1; } }
    public function with($number) { return clone($this, ['number' => $number]); }
}
probe(['clone' => fn($writes) => clone new Version(1, $writes), 'clone with' => fn($writes) => (new Version(1, 0))->with($writes ?: 'x')], [1], [0], [2]);
