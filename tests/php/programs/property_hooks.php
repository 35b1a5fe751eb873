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

// Hooks that are inlined, and the slots behind them.
trait Doubling { public int $value = 6 { get => $this->value * 2; set => $value - 1; } }
class FromTrait { use Doubling; }
class SetOnly { public int $value = 1 { set => $value * 3; } }
class GetOnly { public int $value = 1 { get => $this->value + 1; } }
class Unset_ { public int $value { get => $this->value; set { $this->value = $value; } } }
class Yielding { public $value { get { yield 1; } set {} } }
class Listing { public $value { get => [fresh('a'), new Tracked('listed')]; set {} } }
class Dying { public $value { get => fresh('last'); set {} } public function __destruct() { throw new Exception('dying'); } }
class Other { public $peer = null; public $value = 1 { get => ($this->peer?->value ?? 0) + ($this->peer ? $this->peer->value : $this->value); set { $this->peer = new Other(); $this->value = $value; } } }
class Closing { public $first = true; public $value = 1 { get { if (!$this->first) { return $this->value; } $this->first = false; return (fn() => $this->value + 10)(); } } }
class Guarded { public private(set) int $value = 1 { set => $value + 1; } }
class Secret { private $value = 1 { get => $this->value + 1; } public function mine() { return $this->value; } }
class Shadow extends Secret { public $value = 20 { get => $this->value + 2; } }
function make($c) { return $c === 'lazy' ? (new ReflectionClass('GetOnly'))->newLazyProxy(fn() => new GetOnly()) : new $c(); }
$kinds = ['FromTrait', 'SetOnly', 'GetOnly', 'Unset_', 'Yielding', 'Listing', 'Dying', 'Other', 'Closing', 'Guarded', 'Secret', 'Shadow', 'Virtual', 'Failing', 'Deeper', 'Plain', 'lazy'];
foreach (['GetOnly', 'FromTrait', 'SetOnly', 'Listing', 'Other'] as $usual) {
    probe(eval('return [ // ' . $usual . '
        "temporary" => fn($c) => gettype(make($c)->value), "local" => function ($c) { $o = make($c); $alias = &$o; return [$o->value, $o->value ?? 0]; },
        "pending" => fn($c) => pair(new Tracked(), make($c)->value), "list" => function ($c) { [$a, $b] = [new Tracked(), make($c)->value]; [$x, $y] = make($c)->value; return [$b, $x]; },
        "set" => function ($c) { $o = make($c); $o->value = 4; $o->value = fresh("5"); return $o->value; }, "caught" => function ($c) { try { return make($c)->value; } catch (Throwable $e) { return $e->getMessage(); } },
    ];'), [$usual], ...singly($kinds));
}
probe(['failing' => function ($c) { try { return pair(new Tracked(), make($c)->value); } catch (Exception $e) { return $e->getMessage(); } }], ['Failing'], ['Dying'], ['GetOnly']);
probe(['dying' => function ($c) { try { return pair(new Tracked(), make($c)->value); } catch (Exception $e) { return $e->getMessage(); } }], ['Dying'], ['Failing'], ['GetOnly']);
probe(['mixed' => function ($last) { $sum = 0; foreach (['GetOnly', 'FromTrait', 'Plain', 'SetOnly', $last] as $c) { $sum += (int) make($c)->value; } return $sum; }], ['Virtual'], ...singly(array_diff($kinds, ['Yielding'])));
probe(['private' => fn($c) => make($c)->mine()], ['Shadow'], ['Secret']);

// A get hook takes no native stack, and no count of $this that would make it a root.
class Nested { public ?Nested $inner = null; public int $depth { get => $this->inner === null ? 0 : $this->inner->depth + 1; }
    public function roots() { gc_collect_cycles(); $depth = $this->depth; return gc_status()['roots']; } }
probe(['roots after a hook' => fn($object) => $object->roots()], [new Nested()]);
for ($outer = null, $i = 0; $i < 3000; $i++) { $inner = $outer; $outer = new Nested(); $outer->inner = $inner; $last = $i < 50 ? $outer->depth : 0; }
echo $outer->depth, "\n";
for ($inner = null; $outer !== null;) { $outer = $outer->inner; }

// The engine makes $this a root when an opline's cache does not know the hook yet.
class Gauged { public $level { get => 1; } public function roots() { gc_collect_cycles(); return $this->level + gc_status()['roots']; } }
class Regauged extends Gauged { public $level { get => 10; } }
probe(['cold cache' => fn($first, $second) => [$first->roots(), $second->roots()]], [new Gauged(), new Gauged()], [new Gauged(), new Regauged()]);
