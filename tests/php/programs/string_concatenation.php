<?php
// Concatenation, appending in place and ropes.
require __DIR__ . '/probe.inc';

class Text { public $buffer = ''; public function __construct(private $fails = false) {} public function __toString(): string { echo 'cast '; return $this->fails ? throw new Exception('no text') : fresh('object'); } }
probe([
    'concat' => fn($a, $b) => $a . $b, 'chain' => fn($a, $b) => '<' . $a . '|' . $b . '>', 'empty' => fn($a, $b) => [$a . '', '' . $b],
    'rope' => fn($a, $b) => "<$a|{$b}|$a>", 'short rope' => fn($a, $b) => "$a$b",
    'append' => function ($a, $b) { $kept = $a; for ($i = 0; $i < 40; $i++) { $a .= $b; } return [strlen($a), crc32($a), $kept]; },
    'onto itself' => function ($a, $b) { $a .= $b; $a .= $a; $a = $a . $a; $a = $b . $a; return $a; },
    'hash is reset' => function ($a, $b) { $a .= 'x'; $m = ['abx' => 1, 'abxy' => 2]; $one = $m[$a] ?? 0; $a .= 'y'; return [$one, $m[$a] ?? 0]; },
    'validity is reset' => function ($a, $b) { $a .= 'é'; $one = preg_match('//u', $a); $a .= $b; return [$one, preg_match('//u', $a)]; },
    'in containers' => function ($a, $b) { $t = new Text(); $t->buffer .= $a; $t->buffer .= $b; $l = [$t->buffer]; $l[0] .= $b; return [$t->buffer, $l]; },
    'echo' => function ($a, $b) { echo $a, $b; print $a; },
], ['ab', 'cd'], ['', ''], [fresh('ab'), ''], ['', "\xff"], [1, -20], [PHP_INT_MIN, 0.1], [null, true], [[], 'x'], [new Text(), 'x'], [fresh('ab'), new Text(true)]);
