<?php
// The properties of a stdClass, whose table may be missing, shared or walked.
require __DIR__ . '/probe.inc';

class Subclass extends stdClass { public int $a = 5; }
class Typed { public int $number = 1; }
function record($kind) {
    static $kept = [];
    $object = match ($kind) {
        'bare' => new stdClass, 'literal' => (object) ['a' => 1, '7' => 2], 'later' => (object) ['z' => 0, 'a' => fresh('text')], 'decoded' => json_decode('{"a": [1], "7": null}'),
        'subclass' => new Subclass, 'null' => null, 'empty' => (object) [], default => (object) ['a' => $kind === 'object' ? new Tracked('old') : count($kept) * 0 + 1],
    };
    if ($kind === 'shared') { $kept = (array) $object; }
    if ($kind === 'unset') { unset($object->a); }
    if ($kind === 'reference') { $kept = [&$object->a]; }
    if ($kind === 'typed') { $kept = [new Typed]; $object->a = &$kept[0]->number; }
    return $object;
}
probe([
    'read' => fn($kind) => record($kind)->a, 'numeric' => fn($kind) => record($kind)->{'7'} ?? 'none', 'nul' => fn($kind) => attempt(fn() => record($kind)->{"\0a"}),
    'tests' => fn($kind) => [isset(record($kind)->a), empty(record($kind)->a), record($kind)->a ?? 'none', isset(record($kind)->b)],
    'assign' => function ($kind) { $object = record($kind); $object->a = '12'; $object->a = new Tracked('new'); return $object; },
    'add' => function ($kind) { $object = record($kind); $before = (array) $object; $object->b = 1; $object->{'8'} = $object->a = fresh('both'); return [$before, $object]; },
    'copy' => function ($kind) { $object = record($kind); $copy = clone $object; $copy->a = 2; $array = (array) $copy; $copy->a++; return [$object, $copy, $array]; },
    'update' => function ($kind) { $object = record($kind); $object->a .= 'x'; $object->a = 1; $object->a += 0.5; return [$object->a--, $object]; },
    'nested' => function ($kind) { $object = record($kind); $object->list[] = 1; $object->list[] = 2; $alias = &$object->a; $alias = 3; unset($object->absent[1]); return $object; },
    'argument' => function ($kind) { $object = record($kind); $set = fn(&$target) => $target = 4; $set($object->a); $set($object->b); return $object; },
    'walked' => function ($kind) { $object = record($kind); foreach ($object as $name => $value) { echo $name; $object->added = $object->a = 1; } return $object; },
    'itself' => function ($kind) { $object = record($kind); $object->a = (array) $object; $object->b = $object->a; return $object; },
    'undefined' => function ($kind) { $object = record($kind); if ($kind === 'plain') { $value = 1; } set_error_handler(fn() => print(json_encode($object))); $object->b = $value; restore_error_handler(); return $object; },
], ['plain'], ...singly(['bare', 'literal', 'later', 'decoded', 'subclass', 'null', 'empty', 'object', 'shared', 'unset', 'reference', 'typed']));

// Undeclared properties of other classes than stdClass.
#[AllowDynamicProperties] class Spacious { public $declared = 1; }
#[AllowDynamicProperties] class Answering { public function __get($name) { return "get $name"; } public function __set($name, $value) { echo "set $name "; } public function __isset($name) { return true; } }
function furnished(string $class, string $state) {
    $object = unserialize(sprintf('O:%d:"%s":1:{s:4:"room";i:5;}', strlen($class), $class));
    static $copy, $alias;
    match ($state) {
        'usual' => null, 'shared' => $copy = (array) $object, 'reference' => $alias = &$object->room, 'null' => $object->room = null,
        'new' => $object = new $class(),
        'lazy' => PHP_VERSION_ID >= 80400 && (new ReflectionClass($class))->resetAsLazyGhost($object, function ($ghost) { echo 'wakes '; $ghost->room = 7; }),
    };
    return $object;
}
foreach (['Spacious', 'Answering'] as $class) {
    probe(eval('return [ // ' . $class . '
        "undeclared read" => fn($c, $state) => [furnished($c, $state)->room, isset(furnished($c, $state)->room), furnished($c, $state)->room ?? "none"],
        "undeclared write" => function ($c, $state) { $o = furnished($c, $state); $o->room = 6; return $o; },
        "undeclared update" => function ($c, $state) { $o = furnished($c, $state); $o->room .= "!"; $alias = &$o->room; return $o; },
    ];'), [$class, 'usual'], ...singly(['shared', 'reference', 'null', 'new', 'lazy'], $class));
}
