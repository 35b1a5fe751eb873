<?php
// Built-ins and iterators whose callbacks compiled code enters directly: counts, roots, backtraces and every way out.
require __DIR__ . '/probe.inc';

function counts(...$values) { ob_start(); debug_zval_dump(...$values); echo preg_replace('/\s+|#\d+/', '', ob_get_clean()), ' '; }
function trace() { echo implode('<', array_map(fn($frame) => $frame['function'] . count($frame['args'] ?? []), array_slice(debug_backtrace(), 1, 3))), ' '; }
function objects($count) { for ($list = []; $count > 0; $count--) { $list[] = new Tracked($count * 7 % 5); } return $list; }
function deep($depth) { return $depth > 0 ? array_sum(array_map(fn($x) => deep($x), [$depth - 1])) + 1 : 0; }
function shaped($shape) {
    $shared = 3;
    $holes = [5, 1, 4, 2, 0, 9];
    unset($holes[1], $holes[5]);
    return match ($shape) {
        'list' => [3, 1, 0, 2, 1], 'long' => range(40, 1), 'holes' => $holes, 'empty' => [], 'one' => [7],
        'hash' => [fresh('bb') => 2, -4 => 0, 'a' => 9, 12 => 2, 'c' => 1], 'references' => [&$shared, 1, &$shared, 0, &$holes[0]],
        'mixed' => [1.5, '2', null, true, 4], 'text' => ['x', 1, 2, 3], 'scalar' => 1,
    };
}
class Scaler {
    public function __construct(public $factor = 3) {}
    public function all($list) { return [array_map(fn($x) => $x * $this->factor, $list), array_map(static fn($x) => static::class . $x, $list), array_map($this->one(...), $list)]; }
    private function one($x, $more = 1) { return $x + $more + func_num_args(); }
}
function next_key($list) { $list[] = 'next'; return $list; }

probe([
    'map' => fn($shape) => next_key(array_map(fn($x) => $x * 2, shaped($shape))),
    'typed' => fn($shape) => array_map(fn(int $x): string => $x, shaped($shape)),
    'methods' => fn($shape) => (new Scaler)->all(shaped($shape)),
    'filter' => fn($shape) => next_key(array_filter(shaped($shape), fn($x) => $x)),
    'modes' => fn($shape) => array_map(fn($mode) => array_filter(shaped($shape), fn($a, $b = 1) => $a > 0 && $b !== 'a', $mode), [0, ARRAY_FILTER_USE_KEY, ARRAY_FILTER_USE_BOTH]),
    'reduce' => fn($shape) => [array_reduce(shaped($shape), fn($sum, $x) => $sum + $x), array_reduce(shaped($shape), fn($all, $x) => [...$all, $x], [fresh('first')])],
    'usort' => function ($shape) { $list = shaped($shape); return [usort($list, fn($a, $b) => $a <=> $b), next_key($list)]; },
    'uasort' => function ($shape) { $list = shaped($shape); uasort($list, fn($a, $b) => $a % 2 - $b % 2 ?: ($a > $b ? -1 : 0.5)); return $list; },
    'uksort' => function ($shape) { $list = shaped($shape); uksort($list, fn($a, $b) => strcmp($b, $a)); return $list; },
    'booleans' => function ($shape) { $list = $other = shaped($shape); usort($list, fn($a, $b) => $a > $b); usort($other, fn($a, $b) => $a < 2 ? $a > $b : $a - $b); return [$list, $other]; },
    'nested' => function ($shape) { $list = shaped($shape); usort($list, function ($a, $b) { $inner = [$b, 2, $a, 1]; usort($inner, fn($c, $d): int => $d <=> $c); return $inner[0] > 2; }); return $list; },
    'nested in ours' => function ($shape) { $list = shaped($shape); usort($list, function ($a, $b) { $inner = [$b, 2, $a, 1]; usort($inner, fn($c, $d) => $d <=> $c); return $a <=> $inner[1]; }); return $list; },
    'replaced' => function ($shape) { $list = shaped($shape); usort($list, function ($a, $b) use (&$list) { $list = new Tracked; return $a <=> $b; }); return $list; },
    'few parameters' => fn($shape) => [array_map(fn() => func_get_args(), shaped($shape)), attempt(fn() => array_map(fn($a, $b) => 1, shaped($shape)))],
], ['list'], ...singly(['long', 'holes', 'empty', 'one', 'hash', 'references', 'mixed', 'text', 'scalar']));

class Bomb { public function __destruct() { throw new Exception('bomb'); } }
function act($how, $value) {
    if ($value->name !== 1) { return 1; }
    return match ($how) {
        'none' => 0, 'throw' => throw new Exception('thrown'), 'counts' => counts($value), 'trace' => trace(), 'float' => 1e30, 'object' => new Tracked('answer'),
        'collect' => gc_collect_cycles(), 'deep' => deep(700) - 700, 'bomb' => 0, 'suspend' => Fiber::getCurrent() ? Fiber::suspend(1) : 0,
    };
}
function rooted($action) {
    gc_collect_cycles();
    $fiber = new Fiber(function () use ($action) { echo count((array) attempt($action)), ' roots ', gc_status()['roots'], ' '; });
    for ($fiber->start(); !$fiber->isTerminated(); $fiber->resume(0)) { $other = [4, 3, 2, 1]; usort($other, fn($a, $b) => $a - $b); }
    return $action();
}
class Steps implements Iterator {
    private $at = 0;
    public function __construct(private $how, private $where, private $items = []) { $this->items = objects(4); }
    private function step($name) { $bomb = $this->how === 'bomb' && $name === $this->where && $this->at === 2 ? new Bomb : null; if ($name === $this->where && $this->at < 4) { act($this->how, $this->items[$this->at]); } }
    public function rewind(): void { $this->at = 0; }
    public function valid(): bool { $this->step('valid'); return $this->at < 4; }
    public function current(): mixed { $this->step('current'); return new Tracked("value$this->at"); }
    public function key(): mixed { $this->step('key'); return new Tracked("key$this->at"); }
    public function next(): void { $this->step('next'); $this->at++; }
}
$subjects = [
    'map' => fn($how) => array_map(function ($x) use ($how) { $bomb = $how === 'bomb' ? new Bomb : null; return [act($how, $x), new Tracked('mapped')]; }, objects(4)),
    'filter' => fn($how) => array_filter(objects(4), function ($x) use ($how) { $bomb = $how === 'bomb' ? new Bomb : null; return act($how, $x); }),
    'reduce' => fn($how) => array_reduce(objects(4), function ($carry, $x) use ($how) { $bomb = $how === 'bomb' ? new Bomb : null; return new Tracked(get_debug_type(act($how, $x)), $carry); }, new Tracked('first')),
    'sort' => function ($how) { $list = objects(5); usort($list, function ($a, $b) use ($how) { $bomb = $how === 'bomb' ? new Bomb : null; return act($how, $a) * ($a->name <=> $b->name); }); return $list; },
];
foreach (['valid', 'current', 'key', 'next'] as $where) {
    $subjects[$where] = function ($how) use ($where) { foreach (new Steps($how, $where) as $key => $value) { echo $key->name, $value->name; } };
}
probe(array_map(fn($subject) => fn($how) => rooted(fn() => $subject($how)), $subjects), ['none'],
    ...singly(['throw', 'counts', 'trace', 'float', 'object', 'collect', 'deep', 'bomb', 'suspend']));
