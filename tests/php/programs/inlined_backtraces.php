<?php
// Backtraces and argument lists taken inside callees that are small enough to inline.
require __DIR__ . '/probe.inc';

function frames(array $trace) { return json_encode(array_map(fn($f) => [$f['class'] ?? '', $f['type'] ?? '', $f['function'], $f['line'] ?? 0, $f['args'] ?? []], array_slice($trace, 0, 4))); }
function leaf($n, $look) { $n++; return $look ? frames(debug_backtrace()) : $n; }
function raise($n, $look) { $n *= 2; return $look ? frames((new Exception())->getTrace()) : $n; }
function arguments($n, $look) { $n = 'changed'; return $look ? [func_get_args(), func_num_args(), func_get_arg(2)] : 0; }
function locals($n, $look) { $double = $n * 2; return $look ? [get_defined_vars(), compact('double')] : $double; }
function wrap($a, $b) { return [$a, $b]; }
class Layer {
    public function outer($n, $look) { $n += 10; return self::middle($n, $look); }
    private static function middle($n, $look) { return leaf($n + 1, $look); }
    public function who($look) { return $look ? [debug_backtrace()[0]['object'] === $this, get_called_class()] : 0; }
}
class Upper extends Layer {}
class Witness { public $look; public function __destruct() { if ($this->look) { echo frames(debug_backtrace()); } } }
function forget($look) { $w = new Witness(); $w->look = $look; $w = null; return 1; }
probe([
    'three deep' => fn($look) => (new Upper())->outer(1, $look), 'exception' => fn($look) => raise(4, $look) . raise(1.5, $look),
    'extra arguments' => fn($look) => arguments(1, $look, fresh('extra')), 'locals' => fn($look) => locals(2, $look), 'this' => fn($look) => (new Upper())->who($look),
    'under pending calls' => fn($look) => wrap(fresh('first'), wrap(leaf(1, $look), leaf(2, $look))), 'destructor' => fn($look) => forget($look) + 1,
    'closure' => function ($look) { $inner = fn($n) => leaf($n, $look); return $inner(7); },
    'late in a loop' => function ($look) { for ($i = 0; $i < 5; $i++) { $last = leaf($i, $look && $i === 4); } return $last; },
], [false], [true]);
