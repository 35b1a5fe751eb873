<?php
// Named and unpacked arguments of known callees, with exits and exceptions between them.
namespace App;
use Tracked;
require __DIR__ . '/probe.inc';

const LATE = [7];
function all($a, $b = 'b', $c = [1, 2], $d = null) { return [func_num_args(), func_get_args(), count(debug_backtrace()[0]['args'])]; }
function small(int $a, float $b = 2, ?string $c = null) { return $a + $b . $c; }
function late($a = 1, $b = LATE, $c = new Tracked('default'), $d = 4) { return [$a, $b, $d]; }
function bump($by = 1, &$target = null, $times = 1) { return $target += $by * $times; }
function rest($first = 0, ...$others) { return [$first, $others]; }
function numbers(int|string ...$all) { return $all; }
function floats(float ...$all) { return $all; }
function generate($a = 1, $b = 2) { yield $a; yield $b; }
function check($value) { return $value === 'throw' ? throw new \Exception('between') : $value; }
class Point {
    public function __construct(public $x = 0, public $y = 0, public $z = 'z') {}
    public function moved($x = null, $y = null) { return new self(y: $y ?? $this->y, x: $this->x, z: [$this->z][0]); }
    public static function at($x = 1, $y = 2) { return new static(...[$x, $y]); }
}
probe([
    'gaps' => fn($v) => all(new Tracked('a'), d: $v), 'backwards' => fn($v) => all(d: new Tracked('d'), c: check($v), a: new Tracked('a')),
    'inlined' => fn($v) => small(c: 'c', a: $v), 'branches' => fn($v) => all(c: $v ? 1 : 'x', a: $v ?? 2, b: match (true) { is_int($v) => 1, default => check($v) }),
    'late defaults' => fn($v) => [late(d: $v), late(b: $v)], 'nested' => fn($v) => all(b: all(c: $v, a: 1), a: small(b: $v, a: 1)),
    'references' => function ($v) { $list = [1]; $point = new Point; $sum = 1; return [bump(target: $sum, by: $v), bump(times: 2, target: $list[0]), bump(target: $point->x), $sum, $list, $point]; },
    'undefined' => function ($v) { if ($v === 1) { $set = 1; } return all(c: new Tracked('c'), a: $set); },
    'wrong names' => fn($v) => match ($v) { 1 => 1, 2.5 => all(1, a: 2), null => all(e: 1), 'x' => all(b: 1), [] => bump(target: 1 + 1), default => rest(other: $v) },
    'methods' => fn($v) => Point::at(y: $v)->moved(y: check($v)), 'generator' => fn($v) => [...generate(b: $v)],
    'closure' => function ($v) { $f = fn($a = 1, $b = 2) => [$a, $b]; return $f(b: $v); },
    'variadic' => fn($v) => [numbers(1, 'x', $v), floats(1.5, $v), numbers()],
], [1], ...singly([2.5, null, 'x', 'throw', [], true]));

function listed($kind) {
    $shared = 2;
    $holes = [1, 2, 3];
    unset($holes[1]);
    return match ($kind) {
        'pair' => [1, new Tracked('second')], 'empty' => [], 'long' => range(1, 9), 'holes' => $holes, 'references' => [&$shared, &$shared], 'names' => ['b' => 1, 'a' => 2],
        'numbered' => [1 => 1, 0 => 2], 'text' => [fresh('a'), 'b'], 'iterator' => new \ArrayIterator([1, 2]), 'scalar' => 1,
    };
}
$pair = fn($a, $b) => [$a, $b];
probe([
    'unpack' => fn($kind) => all(...listed($kind)), 'twice' => fn($kind) => all(0, ...listed($kind), ...listed('pair')), 'none' => fn($kind) => all(1, ...($kind === 'pair' ? [] : listed($kind))),
    'local' => function ($kind) { $list = listed($kind); return [rest(...$list), $list, attempt(function () use (&$list) { return bump(...$list); }), $list]; },
    'then thrown' => fn($kind) => all(...listed($kind), ...[check($kind === 'text' ? 'throw' : 1)]), 'then named' => fn($kind) => all(...listed($kind), d: 1),
    'constructor' => fn($kind) => new Point(...listed($kind)), 'small' => fn($kind) => small(...($kind === 'pair' ? [1, 2] : listed($kind))),
    'opcode' => fn($kind) => \call_user_func_array($pair, listed($kind)), 'built-in' => fn($kind) => call_user_func_array($pair, listed($kind)),
    'one by one' => fn($kind) => call_user_func($pair, listed($kind), check($kind)),
], ['pair'], ...singly(['empty', 'long', 'holes', 'references', 'names', 'numbered', 'text', 'iterator', 'scalar']));

function &lent($value) { return $value; }
function third($a = 1, $b = 2, $c = 3) { return $c; }
probe(['a reference by name' => fn($value) => third(c: lent($value))], [1], ['x']);
