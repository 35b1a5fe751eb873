<?php
// Static variables in functions, methods, traits and recursion.
require __DIR__ . '/probe.inc';

function tally($step) { static $total = 0; return $total += $step; }
function memo($n) { static $cache = []; return $cache[$n] ??= ($n < 2 ? $n : memo($n - 1) + memo($n - 2)); }
function nested($n) { static $depth = 0; $depth++; $inner = $n ? nested($n - 1) : $depth; $depth--; return [$inner, $depth]; }
function holder($value) { static $held = new Tracked('initial'); $held = $value; }
function detached($step) { static $n = 0; $n++; if ($step !== 1) { unset($n); $n = 'local'; } return $n; }
trait Ticks { public function tick() { static $ticks = 0; return ++$ticks; } }
class First { use Ticks; } class Second { use Ticks; } class Heir extends First {}
probe([
    'tally' => fn($v) => tally($v) + tally(-1), 'memo' => fn($v) => memo($v === 1 ? 20 : 95), 'recursion' => fn($v) => json_encode(nested(2)),
    'holder' => function ($v) { holder(new Tracked('held')); echo 'between '; holder($v); }, 'detached' => fn($v) => detached($v),
    'methods' => fn($v) => ($v === 1 ? new First() : ($v === 2 ? new Second() : new Heir()))->tick(),
    'reflected' => fn($v) => [tally(0), (new ReflectionFunction('tally'))->getStaticVariables()],
], [1], [2], [0.5], ['x']);
