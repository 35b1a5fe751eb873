<?php
// Code that is compiled at run time, shares the scope of its caller, and is freed again.
require __DIR__ . '/probe.inc';

const INCLUDED = __DIR__ . '/included.inc';
class Host { private $secret = 'host'; public function run($step) { $total = 0; return [include INCLUDED, eval('return $this->secret . $total;')]; } }
probe([
    'include' => function ($step) { $total = 1; $result = include INCLUDED; return [$result, $total, $index]; }, 'in a method' => fn($step) => (new Host())->run($step),
    'once' => fn($step) => include_once INCLUDED, 'missing' => fn($step) => $step === 1 ?: include __DIR__ . '/missing.inc',
    'eval' => function ($step) { $n = 1; for ($i = 0; $i < 2; $i++) { eval('$n += $step; $made = $i;'); $n *= 2; } return [$n, $made]; },
    'parse error' => fn($step) => eval($step === 1 ? 'return 1;' : 'return (;'),
], [1], [0.5], ['x'], [PHP_INT_MAX]);
// The allocator hands the same addresses to different code.
for ($i = $sum = 0; $i < 60; $i++) {
    $operator = '+-*'[$i % 3];
    $sum += eval("for (\$j = 0, \$v = 1; \$j < 30; \$j++) { \$v = (\$v $operator $i) % 1009; } return \$v;");
    $sum += (eval("return fn(\$x) => \$x $operator $i;"))(7);
}
var_dump($sum);

// A literal of a script that has ended is no root of the cycle collector.
for ($run = 0; $run < 5; $run++) {
    gc_collect_cycles();
    eval('for ($i = 0; $i < 2; $i++) { $holder = [$i, [1, 2]]; } unset($holder);');
    echo 'roots ', gc_status()['roots'], "\n";
}

// Nor is one of a closure that has gone, however many runs have left it alone, and each closure has its own.
foreach (['$a = [1, [2]];', 'static $a = [[3]]; $b = $a[0];', 'return [4, [5]][$n - 1];', '(function ($a = [6]) {})();'] as $use) {
    $older = $newer = null;
    for ($run = 0; $run < 24; $run++) {
        $older = $run % 7 === 6 ? $newer : null;
        $newer = eval("return function (\$n) { for (\$i = 0; \$i < 9; \$i++); if (\$n > 0) { $use } };");
        $kept = [$newer($run > 12 ? 2 : 0), $older?->__invoke($run > 12 ? 2 : 0)];
        echo gc_status()['roots'], '#', spl_object_id($newer), ' ';
    }
    $older = $newer = $kept = null;
    echo 'roots ', gc_status()['roots'], "\n";
}
