<?php
// Each value is released at the very instruction at which the interpreter releases it.
require __DIR__ . '/probe.inc';

class Peek { public static $slot; public function __destruct() { echo 'sees ', get_debug_type(self::$slot), ' '; } }
class Thrower { public function __construct(public $armed) {} public function __destruct() { if ($this->armed) { throw new Exception('from destructor'); } } }
class Phoenix { public static $kept; public function __destruct() { echo 'rises '; self::$kept = $this; } }
function pass($value) { return $value; }
function drop($first, $second) { $local = new Tracked('local'); echo 'in '; }
probe([
    'overwrite' => function ($keep) { $a = new Tracked('a'); $b = $keep ? $a : null; $a = new Tracked('b'); echo 'mid '; $b = 1; echo 'end '; },
    'frame order' => function ($keep) { $z = new Tracked('z'); $y = new Tracked('y', new Tracked('inner')); return $keep ? $z : null; },
    'arguments' => function ($keep) { drop(new Tracked('1'), $keep ? $kept = new Tracked('2') : new Tracked('3'), new Tracked('extra')); echo 'after '; },
    'temporaries' => function ($keep) { pass(new Tracked('unused')); echo pass(new Tracked('read'))->name, [new Tracked('e'), 'x'][1], ' '; return new Tracked('cmp') == $keep; },
    'containers' => function ($keep) { $a = [new Tracked('0'), 'k' => new Tracked('k')]; $b = $keep ? $a : 0; $a[0] = 1; echo 'mid '; unset($a['k']); echo 'end '; },
    'walk' => function ($keep) { $n = $head = new Tracked('1', new Tracked('2', new Tracked('3'))); if (!$keep) { $head = null; } while ($n) { echo 'at '; $n = $n->next; } },
    'sees the new value' => function ($keep) { Peek::$slot = new Peek(); Peek::$slot = $keep; },
    'throws' => function ($keep) { $t = new Thrower($keep); try { $t = 'new'; echo 'on '; } catch (Exception) { echo 'caught '; } return $t; },
    'throws on return' => function ($keep) { $t = new Thrower($keep); return new Tracked('result'); },
    'resurrects' => function ($keep) { Phoenix::$kept = null; new Phoenix(); return Phoenix::$kept; },
], [false], [true], [1]);
