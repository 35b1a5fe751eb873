<?php
// Bit operations and shifts, with counts out of range and operands that are not ints.
require __DIR__ . '/probe.inc';

probe([
    '&' => fn($a, $b) => $a & $b, '|' => fn($a, $b) => $a | $b, '^' => fn($a, $b) => $a ^ $b,
    '<<' => fn($a, $b) => $a << $b, '>>' => fn($a, $b) => $a >> $b,
    'assign' => function ($a, $b) { $a ^= $b; $a |= 5; $a &= ~$b; $a <<= 3; $a >>= 1; return $a; },
], [12, 3], ['ab', 'c'], [1.5, 1], [null, true], [[], 1], ...pairs(INTS));
probe([
    '~' => fn($a) => ~$a, 'masks' => fn($a) => [$a & 0xff, $a & 0x80000000, $a & 0xffffffff, $a & -4294967296, $a | 0x80000000, $a ^ -1],
    'shifts' => fn($a) => [$a << 0, $a << 1, $a << 63, $a << 64, $a >> 63, $a >> 64], 'negative' => fn($a) => $a === 9 ?: $a << -1,
    'test' => fn($a) => [$a & 1 ? 'odd' : 'even', ($a & 0x100000000) === 0, !($a & 0x80000000)],
    'hash' => function ($h) { for ($i = 0; $i < 8; $i++) { $h = (($h << 5) + $h ^ $i) & 0xffffffff; } return $h; },
], [9], ...singly([...INTS, '12', 2.0]));
