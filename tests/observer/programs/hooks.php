<?php
function half($n) { return $n >> 1; }
function refuse($n) { if ($n % 9 === 0) throw new DomainException('refused'); }
function numbers($n) { yield $n; }
class Meter {
    public function step($n) { return $n < 0 ? 0 : 1; }
}

// Hooks come and go while all of this is hot, and inlined.
function round_of(Meter $meter) {
    for ($n = 40; $n < 65; $n++) {
        $sum = half($n) + abs(-$n) + $meter->step($n);
        foreach (numbers($n) as $same) if ($same === 60) $kept = $sum;
        try { refuse($n); } catch (DomainException) {}
        array_map('half', [$n * 10]);
    }
    return $kept;
}
function show($title) {
    for ($i = 0; $i < ($title === 'watched' ? 1 : 3); $i++) $sum = round_of(new Meter());
    echo "$title: $sum\n";
}

$names = ['half', 'abs', 'refuse', 'numbers', 'Meter::step'];
show('unobserved');
array_map('Spy\watch', $names);
show('watched');
array_map('Spy\forget', $names);
show('forgotten');
Spy\replace_argument('half', 0, 100);
show('argument');
Spy\replace_result('half', 1000);
show('result');
Spy\forget('half');
Spy\hook('abs', fn($arguments) => [$arguments[0] * 2]);
Spy\hook('Meter::step', null, fn($arguments, $result) => $result + 15);
Spy\hook('refuse', null, function ($arguments, $result, $thrown) {
    if ($thrown) echo "hook sees {$thrown->getMessage()}\n";
});
show('closures');

$fiber = new Fiber(function () {
    for ($i = 0; $i < 60; $i++) {
        if ($i === 50) Spy\watch('half');
        if ($i === 55) Spy\forget('half');
        Fiber::suspend(half($i));
    }
});
for ($sum = $fiber->start(); !$fiber->isTerminated();) $sum += $fiber->resume();
echo "fiber: $sum\n";
