<?php
// Objects and arrays that seem not to escape, constructors that fail, and object handles.
require __DIR__ . '/probe.inc';

final class Vector {
    public function __construct(public $x = 0, public $y = 0) {}
    public function plus(Vector $o) { return new Vector($this->x + $o->x, $this->y + $o->y); }
}
class Fragile extends Tracked { public function __construct($n) { if (!is_int($n)) { throw new Exception('unborn'); } parent::__construct('fragile'); } }
class Defaults { public $list = [1, 2]; public $text = 'x'; public int $unset; public $late = PHP_VERSION_ID > 0; }
abstract class Incomplete {} class Closed { private function __construct() {} } class Bare {}
function bounds($n) { return [$n - 1, $n + 1]; }
probe([
    'temporaries' => fn($n) => (new Vector($n, 1))->plus(new Vector(2, $n))->x,
    'accumulator' => function ($n) { $v = new Vector(); for ($i = 0; $i < 4; $i++) { $v = $v->plus(new Vector($n, $i)); } return $v; },
    'escapes rarely' => function ($n) { $v = new Vector($n); $w = $v; $w->y = 5; return is_int($n) ? $v->y : [$v, $w === $v]; },
    'handles' => function ($n) { $a = new Vector($n); $b = new Vector(); $s = $a->x + $b->x; unset($a, $b); return [$s, spl_object_id(new Bare())]; },
    'pair' => function ($n) { [$low, $high] = bounds($n); return $low * $high; },
    'weak' => function ($n) { $v = new Vector($n); $weak = WeakReference::create($v); if (is_int($n)) { $v = null; } return $weak->get(); },
    'constructor throws' => fn($n) => [new Tracked('before'), new Fragile($n)],
], [3], [1.5], [PHP_INT_MAX], ['x'], [[]]);
probe(['by name' => fn($c) => new $c(print('argument '))], ['Vector'], ['Defaults'], ['Bare'], ['Incomplete'], ['Closed'], ['Countable'], ['SplFixedArray'], ['Missing'], [5]);
