<?php
// Truth of every type, short circuits, and jumps in and out of loops.
require __DIR__ . '/probe.inc';

function loud($value) { echo 'seen '; return $value; }
probe([
    'if' => function ($a) { if ($a) { return 'y'; } return 'n'; }, 'not' => fn($a) => [!$a, !!$a, $a xor true],
    'short' => fn($a) => [$a && loud(1), $a || loud(0), loud($a) ?: 'else'],
    'while' => function ($a) { $n = 0; while ($a && ++$n < 3); do { $n += 10; } while (!$a && $n < 30); return $n; },
], [1], ...singly([...MIXED, -0.0, '0.0', '00', fresh('00'), new stdClass(), 1 << 32]));
probe([
    'nested' => function ($stop) {
        $seen = '';
        foreach ([1, 2, 3] as $i) { foreach ([fresh('10'), 20] as $j) { if ($i + $j === $stop) { break 2; } if ($i === 2) { continue 2; } $seen .= "$i$j "; } }
        return $seen;
    },
    'irreducible' => function ($n) { $path = ''; if ($n & 1) { goto b; } a: $path .= 'a'; $n -= 3; b: $path .= 'b'; if (--$n > 0) { goto a; } return $path; },
], [8], [11], [21], [13], [0]);
