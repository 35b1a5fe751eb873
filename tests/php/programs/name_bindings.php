<?php
// An unqualified name is bound for each run-time cache, and no table outlives the names in it.
namespace App;

require __DIR__ . '/probe.inc';

function often($subject) { for ($turn = 0; $turn < 200; $turn++) { $last = array_map($subject, ['abc'])[0]; } return $last; }
trait Shouts { public function shout($text) { return strrev($text) . LIMIT; } }
class Early { use Shouts; }
class Late { use Shouts; }
class Scope {}
function plain($text) { return strrev($text) . LIMIT; }
function only_as_closure($text) { return strrev($text) . LIMIT; }
function never_before($text) { return strrev($text) . LIMIT; }
$closure = fn($text) => strrev($text) . LIMIT;

define('LIMIT', ' global');
include __DIR__ . '/name_bindings.inc';
echo often([new Early(), 'shout']), often('App\plain'), often($closure), often(\Closure::fromCallable('App\only_as_closure')), "\n";
$filler = array_map(fn($length) => str_repeat('x', $length), range(200, 500, 8));

define('App\LIMIT', ' own');
eval('namespace App; function strrev($text) { return "shadowed"; } function ucfirst($text) { return "shadowed"; }');
include __DIR__ . '/name_bindings.inc';
foreach ([[new Early(), 'shout'], [new Late(), 'shout'], 'App\plain', 'App\only_as_closure', 'App\never_before', $closure, $closure->bindTo(null, Scope::class)] as $subject) {
    echo often($subject), "\n";
}

class Person { public $name = 'Ada'; }
function own_name() { return $this->name; }
echo often(own_name(...)->bindTo(new Person())), ' ', attempt(fn() => often('App\own_name')), "\n";

class First { public $a1 = 1, $a2 = 2, $a3 = 3; function m1() { return 1; } function m2() { return 2; } function m3() { return 3; } }
class Second extends First {}
$objects = [new First(), new Second()];
foreach ([1, 2, 3] as $n) {
    eval("for (\$turn = 0; \$turn < 200; \$turn++) { \$got = \$objects[\$turn & 1]->a$n . \$objects[\$turn & 1]->m$n(); }");
    echo "$got\n";
}
