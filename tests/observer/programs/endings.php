<?php
// Exit status: 255
// Frames that end unusually, and what an observer's presence alone changes.
class Noisy {
    public function __construct(public $name) {}
    public function __destruct() { echo "~$this->name "; }
    public function __call($name, $arguments) { return count($arguments); }
}
function unwanted() { $first = new Noisy('first'); $second = new Noisy('second'); return $second; }
function leaves($n) { if ($n === 30) Spy\forget('leaves'); for ($i = 0; $i < 3; $i++) $n += $i; return $n; }
function joins($n) { if ($n === 30) Spy\watch('joins'); return $n + 1; }
function extra() { return func_get_args(); }
function &borrowed(array &$list) { return $list[0]; }
function fatal($n) { if ($n === 59) eval('class Noisy {}'); return $n; }
function outer($n) { return fatal($n) + 1; }

Spy\watch('leaves');
Spy\replace_argument('extra', 1, 'replaced');
for ($n = $sum = 0; $n < 60; $n++) {
    unwanted();
    $list = [$n];
    $sum += leaves($n) + joins($n) + borrowed($list) + (new Noisy('magic'))->missing($n, 2);
    $sum += array_sum(array_map(fn($each) => $each * 2, [$n, 1])) + strlen(implode(extra($n, $n)));
}
echo "$sum\n";
Spy\watch('outer');
for ($n = 0; $n < 60; $n++) outer($n);
