<?php
// Error handlers that throw, or change what the interrupted code was using.
require __DIR__ . '/probe.inc';

class State { public static $value = 1; public $field = 1; public static $object; }
function handled(Closure $handler, Closure $action) { set_error_handler($handler); try { return $action(); } finally { restore_error_handler(); } }
probe([
    'changes a static' => fn($k) => handled(function () { State::$value = 2.5; }, function () use ($k) { State::$value = 1; $a = State::$value; $b = [1][$k]; return [$a, $b, State::$value]; }),
    'changes a property' => fn($k) => handled(function () { State::$object->field = 'text'; }, function () use ($k) {
        $o = State::$object = new State();
        for ($i = 0; $i < 3; $i++) { $seen[] = $o->field; $x = [1][$i === 1 ? $k : 0]; }
        return $seen;
    }),
    'sees a store' => fn($k) => handled(function () { echo State::$value; }, function () use ($k) { State::$value = 5; $x = [1][$k]; State::$value = 6; return $x; }),
    'changes a reference' => function ($k) { $n = 1; return handled(function () use (&$n) { $n = [1]; }, function () use (&$n, $k) { $n++; $x = [1][$k]; return $n; }); },
    'frees the array' => function ($k) { $a = range(1, 1); return handled(function () use (&$a) { $a = null; }, function () use (&$a, $k) { $a[$k] += 1; return $a; }); },
    'throws' => fn($k) => handled(fn($level, $message) => throw new ErrorException($message), function () use ($k) {
        $x = 'old';
        try { $x = [new Tracked(), fresh('ab') . [1][$k]]; } catch (ErrorException) { echo 'caught '; }
        return $x;
    }),
    'default handler' => function ($k) { set_error_handler(null); error_clear_last(); $x = @[1][$k]; restore_error_handler(); return error_get_last()['line'] ?? $x; },
], [0], [1]);
