<?php
// Missing, extra, default, named, variadic and unpacked arguments.
require __DIR__ . '/probe.inc';

const STEP = 2;
function plain($a, $b) { return [$a, $b]; }
function defaults($a, $b = STEP * 2, $c = [1], $d = new Tracked('default')) { return [$a, $b, $c, func_num_args()]; }
function variadic($a, ...$rest) { return [$a, $rest]; }
function typedRest(int ...$a) { return $a; }
function none() { $local = 'kept'; return [$local, func_get_args()]; }
function fibonacci($n) { return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2); }
function fails($really) { return $really ? throw new Exception('argument') : 0; }
probe([
    'two' => fn($f) => $f(1, fresh('22')), 'one' => fn($f) => $f === 'plain' ?: $f(1), 'zero' => fn($f) => $f === 'plain' ?: $f(), 'five' => fn($f) => $f(1, 2, [3], new Tracked('4'), 5),
    'named' => fn($f) => $f(b: 2, a: 1), 'skipping' => fn($f) => $f === 'plain' ?: $f(1, c: 3), 'unpacked' => fn($f) => $f(...[1, 2], ...(fn() => yield 3)()),
], ['plain'], ['defaults'], ['variadic'], ['typedRest'], ['none'], ['max'], ['PLAIN'], ['missing'], [null], [fn($a, $b, $c) => $c]);
probe([
    'direct' => fn($odd) => [defaults($odd), defaults(1, 2), variadic(1), variadic(1, $odd, 3), none(1, fresh('extra')), plain(b: $odd, a: 0)],
    'too few' => fn($odd) => $odd ? plain(new Tracked()) : 0, 'undefined' => function ($odd) { if (!$odd) { $x = 1; } return plain($x, $x); },
    'pending calls' => fn($odd) => plain(new Tracked('outer'), plain(new Tracked('inner'), fails($odd))),
    'recursive' => fn($odd) => fibonacci($odd ? 6.0 : 6), 'string keys' => fn($odd) => variadic(...($odd ? ['a' => 1, 'z' => 2] : [1, 2])),
], [false], [true]);
