<?php
// A namespace declares its own twins of built-ins after call sites have bound, or before.
namespace App;
require __DIR__ . '/probe.inc';

function count($value) { return 'own count'; }
function sites($s, $rare) { return $rare ? [strlen($s), min(1, 2), is_int($s), abs(-1)] : [strlen($s), min(1, 2), is_int($s), abs(-1), count([])]; }
probe(['before' => fn($s) => sites($s, false)], ['abc']);
if (true) {
    function strlen($s) { return 'own strlen'; }
    function min(...$all) { return 'own min'; }
    function is_int(&$value) { $value = 'taken'; return 'own is_int'; }
}
probe(['old sites' => fn($s) => sites($s, false), 'sites not yet run' => fn($s) => sites($s, true), 'new sites' => fn($s) => [strlen($s), is_int($s), $s, \strlen($s)]], ['abc'], [12]);
