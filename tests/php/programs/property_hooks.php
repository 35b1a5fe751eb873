<?php
// Hooks behind sites that have only seen plain slots, and the other way round.
// Needs PHP: 8.4
require __DIR__ . '/probe.inc';

class Plain { public $value = 1; public function twice() { return $this->value + $this->value; } }
class Hooked extends Plain { public $value = 2 { get { echo 'get '; return $this->value * 10; } set { echo 'set '; $this->value = $value + 1; } } }
class Deeper extends Hooked { public $value = 3 { get => parent::$value::get() + 1; } }
class Virtual { private $stored = 4; public $value { get => $this->stored; } public function twice() { return $this->value * 2; } }
class ByReference extends Plain { public $value = 5 { &get { echo 'get '; return $this->value; } } }
class Failing extends Plain { public $value { get => throw new Exception(debug_backtrace()[0]['function']); set { throw new Exception('set'); } } }
function pair($a, $b) { return [$a, $b]; }
probe([
    'read' => fn($c) => (new $c())->value, 'inside' => fn($c) => (new $c())->twice(), 'argument' => fn($c) => fresh('pair')(new Tracked(), (new $c())->value),
    'write' => fn($c) => [same($o = new $c())->value = 7, $o->value], 'update' => fn($c) => [same($o = new $c())->value += 1, $o->value++, $o->value],
    'isset' => fn($c) => [isset(($o = new $c())->value), $o->value ?? 0], 'reference' => function ($c) { $o = new $c(); $r = &$o->value; $r = 9; return $o->value; },
    'foreach' => function ($c) { foreach (new $c() as $k => $v) { echo "$k=$v "; } },
], ['Plain'], ['Hooked'], ['Deeper'], ['Virtual'], ['ByReference'], ['Failing']);
probe(['hook first' => function ($c) { for ($i = $sum = 0, $o = new $c(); $i < 3; $i++) { $sum += $o->value; } return $sum; }], ['Virtual'], ['Plain'], ['Deeper']);

// A get hook takes no native stack, and no count of $this that would make it a root.
class Nested { public ?Nested $inner = null; public int $depth { get => $this->inner === null ? 0 : $this->inner->depth + 1; }
    public function roots() { gc_collect_cycles(); $depth = $this->depth; return gc_status()['roots']; } }
probe(['roots after a hook' => fn($object) => $object->roots()], [new Nested()]);
for ($outer = null, $i = 0; $i < 3000; $i++) { $inner = $outer; $outer = new Nested(); $outer->inner = $inner; $last = $i < 50 ? $outer->depth : 0; }
echo $outer->depth, "\n";
for ($inner = null; $outer !== null;) { $outer = $outer->inner; }
