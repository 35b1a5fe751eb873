<?php
// Loops outside any function, whose variables others can see and change.
require __DIR__ . '/probe.inc';

function meddle($i) { if ($i === 300) { $GLOBALS['sum'] = 0.5; } if ($i === 400) { unset($GLOBALS['step']); } if ($i === 402) { $GLOBALS['step'] = '2'; } }
function peek() { global $i; return $i; }
class Meddler { public function __destruct() { $GLOBALS['n'] += 1000; } }
for ($i = $sum = 0, $step = 1; $i < 500; $i++) { $sum += $step; meddle($i); }
var_dump($sum);
for ($i = $seen = 0; $i < 500; $i++) { if ($i > 300) { $seen += peek(); } }
var_dump($seen);
$objects = array_fill(0, 400, null);
$objects[350] = new Meddler();
for ($k = $n = 0; $k < 400; $k++) { $n++; $objects[$k] = 0; $n++; }
var_dump($n);
set_error_handler(function () { $GLOBALS['k'] += 10; $GLOBALS['text'] = 'reset'; });
for ($k = 0, $list = range(0, 299), $text = ''; $k < 340; $k++) { $text .= $list[$k] % 2; }
restore_error_handler();
var_dump($k, $text);
for ($k = 0, $power = 1; $k < 300; $k++) { $power = $k < 230 ? $power + 1 : $power * 3; }
var_dump($power);
try { foreach (range(300, -5) as $index => $divisor) { $last = 1000 % $divisor; } } catch (Error $e) { var_dump($index, $last); }
$first = new Tracked('first');
$second = new Tracked('second');
