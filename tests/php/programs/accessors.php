<?php
// ArrayAccess, SplFixedArray, __get and __set, clone, and closures that die: order of destructors, roots and every way out.
require __DIR__ . '/probe.inc';

class Bomb { public function __destruct() { throw new Exception('bomb'); } }
function act($how, $object) {
    global $kept;
    return match ($how) {
        'plain' => 1, 'false' => 0, 'null' => null, 'object' => new Tracked('answer'), 'bomb' => new Bomb, 'throw' => throw new Exception('thrown'),
        'drop' => ($kept = null) ?? 1, 'trace' => print(implode('<', array_column(array_slice(debug_backtrace(), 0, 2), 'function'))),
        'again' => [$object->again, $object->again = 1, $object->other ?? 0], 'counts' => debug_zval_dump($object),
    };
}
class Box extends Tracked implements ArrayAccess {
    public function offsetExists($key): bool { echo 'exists ', get_debug_type($key), ' '; return (bool) act($this->name, $this); }
    public function offsetGet($key): mixed { echo 'get ', get_debug_type($key), ' '; return act($this->name, $this); }
    public function offsetSet($key, $value): void { echo 'set ', get_debug_type($key), ' '; act($this->name, $this); }
    public function offsetUnset($key): void {}
    public function __get($name) { echo "get $name "; return act($this->name, $this); }
    public function __set($name, $value) { echo "set $name "; return act($this->name, $this); }
}
class Lender extends Box {
    public function &offsetGet($key): mixed { return $this->next; }
    public function &__get($name) { return $this->next; }
}
function box($how) { return $how === 'lender' ? new Lender('plain', [1]) : ($how === 'other' ? new ArrayObject([]) : new Box($how)); }
function rooted($action) { gc_collect_cycles(); $result = attempt($action); echo 'roots ', gc_status()['roots'], ' '; return $result; }
$subjects = [
    'read' => fn($how) => [box($how)[new Tracked('key')], box($how)['7'], box($how)[7]],
    'quiet' => fn($how) => box($how)[new Tracked('key')] ?? 'none',
    'isset' => fn($how) => [isset(box($how)[new Tracked('key')]), empty(box($how)[1]), isset(box($how)[1]) ? 'yes' : 'no', empty(box($how)['1']) or 'full'],
    'write' => function ($how) { $box = box($how); $box[new Tracked('key')] = new Tracked('value'); $box[] = 1; same(box($how))['1'] = $box; },
    'get' => fn($how) => box($how)->absent,
    'set' => function ($how) { same(box($how))->absent = new Tracked('value'); $box = box($how); $box->again = $how; },
    'global' => function ($how) { global $kept; $kept = box($how); $kept[1] = 2; $kept = box($how); $kept->absent = 3; $kept = box($how); $first = $kept[1]; $kept = box($how); return [$first, $kept->absent]; },
    'undefined' => function ($how) { $box = box($how); if ($how === 'plain') { $key = 1; } $box[$key] = $key; $box->absent = $key; return $box[$key]; },
];
probe(array_map(fn($subject) => fn($how) => rooted(fn() => $subject($how)), $subjects), ['plain'],
    ...singly(['false', 'null', 'object', 'bomb', 'throw', 'drop', 'trace', 'again', 'counts', 'lender', 'other']));
$kept = null;

class Doubling extends SplFixedArray { public function offsetGet($index): mixed { return 2 * (int) parent::offsetGet($index); } }
function fixed($kind) {
    $array = $kind === 'subclass' ? new Doubling(3) : new SplFixedArray($kind === 'empty' ? 0 : 3);
    if ($kind !== 'empty') { $array[1] = match ($kind) { 'object' => new Tracked('old'), 'string' => fresh('old'), 'zero' => 0, default => 5 }; }
    if ($kind === 'listed') { get_object_vars($array); }
    return $kind === 'array' ? [null, 1, 2] : $array;
}
probe([
    'fixed read' => fn($kind, $at) => [fixed($kind)[$at], fixed($kind)[1], fixed($kind)['1']],
    'fixed tests' => fn($kind, $at) => [isset(fixed($kind)[$at]), empty(fixed($kind)[$at]), fixed($kind)[$at] ?? 'none'],
    'fixed write' => function ($kind, $at) { $array = fixed($kind); $array[$at] = new Tracked('new'); $array[2] = fresh('text'); $array[2] = $at; return (array) $array; },
    'fixed in a property' => function ($kind, $at) { $owner = new Tracked('owner', fixed($kind)); for ($i = 0; $i < 3; $i++) { $owner->next[$i] = $owner->next[$at]; } return $owner->next; },
    'resized' => function ($kind, $at) { $array = fixed($kind); for ($sum = $i = 0; $i < 3; $i++) { $sum += (int) isset($array[$i]); $array[0] = $i; is_int($at) && $at > 0 && $at < 9 && $array->setSize($at); } return $sum; },
], ['int', 1], ...pairs(['int', 'object', 'string', 'zero', 'empty', 'listed', 'subclass', 'array'], [0, 1, 3, -1, '1', 1.5]));

class Plain { public $list = [1]; public int $typed = 1; public int $unset; public function __construct(public $held, public readonly int $fixed = 1) {} public function copy() { return clone $this; } public function __get($name) { return $name; } }
class Counted extends Plain { public function __clone() { echo 'cloned '; } }
class Sealed extends Plain { private function __clone() {} }
function original($kind) {
    static $shared = 4;
    $object = match ($kind) { 'method' => new Counted(1), 'private' => new Sealed(1), 'builtin' => new ArrayObject([1]), 'generator' => (fn() => yield)(), 'scalar' => 1, default => new Plain(new Tracked('held')) };
    if ($kind === 'reference') { $object->typed = &$shared; }
    if ($kind === 'lone reference') { $alias = &$object->list; }
    if ($kind === 'listed') { get_object_vars($object); }
    if ($kind === 'unset') { unset($object->list, $object->unset); }
    if ($kind === 'guarded') { $object->absent; }
    return $object;
}
probe([
    'clone' => function ($kind) { $first = original($kind); $copy = clone $first; $copy->list = 2; return [$first, $copy, attempt(fn() => $copy->typed = 'x'), attempt(fn() => $copy->unset)]; },
    'clone of a temporary' => fn($kind) => clone original($kind), 'clone of $this' => fn($kind) => original($kind)->copy(), 'unused' => function ($kind) { clone original($kind); },
], ['plain'], ...singly(['method', 'private', 'builtin', 'generator', 'scalar', 'reference', 'lone reference', 'listed', 'unset', 'guarded']));

class Witness { public function __destruct() { echo '~', debug_backtrace()[1]['function'], count(debug_backtrace()[1]['args']), ' '; } public function closure($first, $second) { return function () use ($first, $second) {}; } }
function drop($closure, $kept) { $closure = null; echo 'dropped '; }
probe(['closure' => function ($kind) {
    $kept = new Witness;
    drop(match ($kind) {
        'shared' => $kept->closure($kept, fresh('text')), 'last' => $kept->closure(1, new Witness), 'owner' => (new Witness)->closure(1, 2),
        'twice' => (fn($both) => $both->closure($both, $both))(new Witness), 'nested' => $kept->closure([new Witness], 2), 'method' => (new Witness)->closure(...),
    }, $kept);
}], ['shared'], ...singly(['last', 'owner', 'twice', 'nested', 'method']));
