<?php
// call_user_func and its kin with every form of callable.
require __DIR__ . '/probe.inc';

class Service {
    public function method($a, $b = 'default') { return [$a, $b]; }
    public static function create($a) { return static::class; }
    private function hidden($a) { return 'hidden'; }
    public function inside($f) { return call_user_func($f, 1); }
    public function __invoke(...$all) { return $all; }
}
class Sub extends Service {} class Proxy { public function __call($name, $all) { return $name; } }
function target($a, $b = 0) { return func_get_args(); }
function writes(&$a) { return ++$a; }
function forward($f, ...$all) { return call_user_func_array($f, array_slice(func_get_args(), 1)); }
$callables = [[new Service(), 'method'], 'Service::create', [Sub::class, 'create'], [new Service(), 'hidden'], new Service(), [new Proxy(), 'any'], fn($a) => -$a, 'max', 'writes', 'missing', [1, 2], null];
probe([
    'plain' => function ($f) { $x = 1; return [call_user_func($f, $x, 2), $x]; }, 'array' => fn($f) => call_user_func_array($f, [1, 2]),
    'named' => fn($f) => call_user_func_array($f, ['b' => 1, 'a' => 2]), 'reference' => function ($f) { $x = 1; call_user_func_array($f, [&$x]); return $x; },
    'slice' => fn($f) => forward($f, 3, 4), 'scope' => fn($f) => (new Service())->inside($f), 'direct' => fn($f) => $f(5, 6), 'first class' => fn($f) => $f(...)(7, 8),
], ['target'], ...singly($callables));
probe(['no array' => fn($all) => call_user_func_array('target', $all)], [[1]], [[]], [null], ['text']);
