<?php
// Constants, functions and classes that are defined late, lazily or not at all.
namespace App;
require __DIR__ . '/probe.inc';

const EARLY = 3;
define('SHADOWED', 'global');
define('RUNTIME', [fresh('ab'), 2]);
interface HasLimit { const LIMIT = 10; }
class Config implements HasLimit { const TWICE = self::LIMIT * 2; const LAZY = \LATE . '!'; const LIST = [EARLY, self::TWICE]; private const SECRET = 1; public static function late() { return static::TWICE; } }
class Tuned extends Config { const TWICE = 2.5; }
$subjects = [
    'plain' => fn($c) => [EARLY, RUNTIME, \PHP_INT_SIZE, Config::LIST, Config::LIMIT], 'class' => fn($c) => [$c::TWICE, $c::late()],
    'fallback' => fn($c) => SHADOWED, 'late' => fn($c) => [defined('LATE'), attempt(fn() => LATE)], 'lazy' => fn($c) => attempt(fn() => $c::LAZY),
    'private' => fn($c) => attempt(fn() => $c::SECRET), 'function' => fn($c) => attempt(fn() => later(1)),
    'autoloaded' => fn($c) => [$c instanceof Loaded, attempt(fn() => Loaded::VALUE), attempt(fn() => new Loaded())],
];
probe($subjects, [Config::class], [Tuned::class]);
define('LATE', 'now');
define('App\SHADOWED', 'local');
if (true) { function later($n) { return $n + 1; } }
spl_autoload_register(function ($name) { echo "load $name "; if ($name === Loaded::class) { class Loaded { const VALUE = 8; } } });
probe($subjects + ['new site' => fn($c) => SHADOWED], [Config::class], [Tuned::class]);
