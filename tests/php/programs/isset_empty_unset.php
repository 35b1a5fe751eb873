<?php
// isset, empty, ??, ??=, ?-> and unset on every kind of container.
require __DIR__ . '/probe.inc';

class Slots { public $k = 1; public ?int $unset; private $hidden = 1; public static $s; }
class Access implements ArrayAccess {
    public function offsetExists($key): bool { echo 'exists '; return $key !== 0; }
    public function offsetGet($key): mixed { echo 'get '; return null; }
    public function offsetSet($key, $value): void { echo 'set '; }
    public function offsetUnset($key): void { echo 'unset '; }
}
$null = null;
probe([
    'isset' => fn($a, $k) => isset($a[$k]), 'empty' => fn($a, $k) => empty($a[$k]) ? 'y' : 'n', '??' => fn($a, $k) => $a[$k] ?? 'none',
    'deep' => fn($a, $k) => [isset($a[$k][0]), $a[$k]['x']['y'] ?? 0], '??=' => function ($a, $k) { $a[$k] ??= 'd'; return $a; },
    'unset' => function ($a, $k) { $b = $a; unset($a[$k]); return [$a, $b]; },
], [['k' => 1], 'k'], ...pairs([['k' => null, 0], ['k' => &$null, '0'], [[1], 'a'], 'a0', null, 5, new Access()], ['k', 0, 1, -1, '1', 1.5, null, []]));
probe([
    'property' => fn($o) => [isset($o->k), empty($o->k), isset($o->unset), isset($o->hidden), $o->unset ?? 'u', $o->k->deep ?? 'd'],
    'nullsafe' => fn($o) => [$o?->k, $o?->k !== 1 ? $o?->k[print('evaluated ')] : 0],
    'local' => function ($o) { if ($o) { $x = $o; } $r = [isset($x), empty($x)]; unset($x); return [$r, $x ?? 'gone']; },
    'static' => function ($o) { Slots::$s = $o; return [isset(Slots::$s), empty(Slots::$s), isset(Slots::$none)]; },
], [new Slots()], [null], [0], ['k'], [(object) ['k' => null]], [(object) ['k' => 0, 'hidden' => 1]]);
