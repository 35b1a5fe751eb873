<?php
// Jump tables for switch and match, and subjects that they cannot take.
require __DIR__ . '/probe.inc';

probe([
    'dense' => function ($v) { switch ($v) { case 0: return 'zero'; case 1: echo 'falls '; case 2: return 'two'; case 3: break; case 5: return 'five'; default: return 'other'; } return 'three'; },
    'sparse' => function ($v) { switch ($v) { case -1: return 'a'; case 64: return 'b'; case 2147483648: return 'c'; case PHP_INT_MAX: return 'd'; case 2: return 'e'; } },
    'match' => fn($v) => match ($v) { 0, 1 => 'low', 2 => 'two', 63 => 'high', -64 => 'negative' },
], [2], ...singly([...INTS, ...MIXED, 4, 5, 2.0, '2', (1 << 32) + 2]));
probe([
    'strings' => function ($v) { switch ($v) { case 'a': return 1; default: echo 'default '; case 'abc': return 2; case '': return 3; case 'x': return 4; } },
    'numeric' => function ($v) { switch ($v) { case '1': return 1; case '10': return 2; case 'abc': return 3; } },
    'match' => fn($v) => match ($v) { 'a', 'abc' => 1, '1' => 2, 1 => 3, '' => 4, default => 5 },
    'conditions' => fn($v) => match (true) { $v === null => 'null', is_string($v) && strlen($v) > 2 => 'long', $v => 'true', default => 'other' },
    'temporary' => function ($v) { for ($i = 0; $i < 2; $i++) { switch ([new Tracked(), $v][$i]) { case null: continue 2; case $v: return 'same'; } echo 'next '; } },
], ['abc'], ...singly([...array_map('fresh', STRINGS), ...MIXED]));
