<?php
// Properties that all may read and few may write.
// Needs PHP: 8.4
require __DIR__ . '/probe.inc';

class Open { public int $count = 0; public array $list = []; public function bump() { return ++$this->count; } }
class Guarded { public private(set) int $count = 0; public protected(set) array $list = []; public function bump() { $this->list[] = 1; return ++$this->count; } }
class Heir extends Guarded { public function bump() { $this->list[] = 2; return $this->count = 5; } }
probe([
    'read' => fn($c) => (new $c())->count, 'inside' => fn($c) => (new $c())->bump(), 'write' => fn($c) => same(new $c())->count = 1, 'update' => fn($c) => same(new $c())->count++,
    'append' => fn($c) => same(new $c())->list[] = 1,
    'reference' => function ($c) { $o = new $c(); $r = &$o->count; }, 'unset' => function ($c) { $o = new $c(); unset($o->count); },
], ['Open'], ['Guarded'], ['Heir']);
