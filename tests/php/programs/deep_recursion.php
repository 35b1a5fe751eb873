<?php
// Calls nest a million deep without using up the native stack, which is small in a Fiber.
require __DIR__ . '/probe.inc';

function depth($n) { return $n === 0 ? 0 : 1 + depth($n - 1); }
function even($n) { return $n === 0 ? true : odd($n - 1); }
function odd($n) { return $n === 0 ? false : even($n - 1); }
function turnsFloat($n) { return $n === 0 ? 0.5 : 1 + turnsFloat($n - 1); }
function fails($n) { return $n === 0 ? throw $GLOBALS['bottom'] : 1 + fails($n - 1); }
class Walker { public function down($n) { return $n === 0 ? 0 : $this->down($n - 1) + 1; } }
$bottom = new Exception('bottom');
for ($i = 0; $i < 30; $i++) { depth(10); even(10); }
var_dump(depth(1000000), even(300001), turnsFloat(100000), (new Walker())->down(100000), attempt(fn() => fails(100000)));
$fiber = new Fiber(fn() => var_dump(depth(200000)));
$fiber->start();
// The VM's stack grows by pages: these depths cross the first boundary again and again.
for ($n = 1500, $sum = 0; $n < 3500; $n += 7) { $sum += depth($n); }
var_dump($sum);
