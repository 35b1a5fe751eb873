<?php
// Declared and dynamic properties: other layouts, shadowed privates, unset slots and aliases.
require __DIR__ . '/probe.inc';

class Point { public $x = 1; public $y = 2; private $secret = 'base'; protected $guarded = 0; public static function secretOf($o) { return $o->secret; } }
class Child extends Point { public $secret = 'child'; public $z = 3; }
class Swapped { public $y = 20; public $x = 10; }
class Hidden { private $x = 5; }
#[AllowDynamicProperties] class Open { public $y = 0; }
function without(object $o) { unset($o->x); return $o; }
function listed(object $o) { foreach ($o as $_); return $o; }
function referenced(object $o) { static $kept; $kept = &$o->x; return $o; }
probe([
    'read' => fn($make) => $make()->x, 'private' => fn($make) => Point::secretOf($make()), 'protected' => fn($make) => $make()->guarded ?? 'no',
    'write' => function ($make) { $o = $make(); return [$o->x = fresh('new'), $o]; },
    'update' => function ($make) { $o = $make(); $o->x += 2; $o->y++; $o->x .= '!'; return $o; },
    'by name' => function ($make) { $o = $make(); foreach (['x', 'y', 'extra'] as $name) { $o->$name = $name; } return $o; },
    'may alias' => function ($make) { $a = $make(); $b = $a instanceof Child ? $a : new Point(); $a->x = 1; $b->x = 2.5; return $a->x; },
    'unset then set' => function ($make) { $o = $make(); unset($o->x); $o->x = 3; return get_object_vars($o); },
], [fn() => new Point()], ...singly([fn() => new Child(), fn() => new Swapped(), fn() => new Hidden(), fn() => new Open(), fn() => (object) ['x' => 7],
    fn() => without(new Point()), fn() => listed(new Point()), fn() => referenced(new Point()), fn() => new ArrayObject(['x' => 1], 2), fn() => null, fn() => 'text']));

probe([
    'a read value outlives its object' => function ($name) { $o = new Point(); $o->x = new Tracked($name); $kept = $o->x; $o = null; echo 'gone '; return $kept->name; },
    'read around a write by name' => function ($name) { $o = same(new Point()); $before = $o->x; $o->$name += 1; return $o->x - $before; },
], ['x']);
