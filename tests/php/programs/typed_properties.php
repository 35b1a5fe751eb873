<?php
// Typed and readonly properties: coercion, rejection, and references that carry the type.
require __DIR__ . '/probe.inc';

class Typed { public int $int = 0; public float $float = 0.0; public ?string $text = null; public int|array $either = 0; public ?Countable $object = null; public bool $flag; }
class Frozen {
    public readonly array $list;
    public function __construct(public readonly mixed $value, $twice = false) { if ($twice) { $this->value = 0; } }
    public function fill() { $this->list = [1]; return $this; }
}
probe([
    'int' => fn($v) => [same($o = new Typed())->int = $v, $o->int], 'float' => fn($v) => [same($o = new Typed())->float = $v, $o->float],
    'text' => fn($v) => same(new Typed())->text = $v, 'union' => fn($v) => same(new Typed())->either = $v,
    'class' => fn($v) => same(new Typed())->object = $v === 1 ? new ArrayObject() : $v,
    'update' => function ($v) { $o = new Typed(); $o->int = 1; $o->int += $v; $o->float *= $v; $o->int .= '0'; return $o->int; },
    'reference' => function ($v) { $o = new Typed(); $r = &$o->int; $r = $v; $r++; return $o->int; },
    'reference in a loop' => function ($v) { $o = new Typed(); $r = &$o->float; foreach ([$v] as $r); return $o->float; },
    'uninitialised' => function ($v) { $o = new Typed(); if ($v) { $o->flag = true; } return $o->flag; },
], [1], ...singly([...MIXED, 2.0, new stdClass(), new SplStack()]));
probe([
    'twice' => fn($odd) => new Frozen(1, $odd), 'outside' => function ($odd) { $o = new Frozen(1); if ($odd) { $o->list = []; } return $o->value; },
    'refill' => fn($odd) => ($odd ? (new Frozen(1))->fill() : new Frozen(1))->fill(),
    'indirect' => function ($odd) { $o = new Frozen($odd ? [] : new ArrayObject()); $o->value[] = 1; return count($o->value); },
    'increment' => function ($odd) { $o = $odd ? new Frozen(1) : (object) ['value' => 1]; return ++$o->value; },
], [false], [true]);
