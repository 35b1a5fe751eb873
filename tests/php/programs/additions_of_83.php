<?php
// Typed class constants, constants by name, initialisers of static variables, and readonly properties in a clone.
// Needs PHP: 8.3
require __DIR__ . '/probe.inc';

class Limits { const int LOW = 1; const string NAME = 'name'; }
function initialised($v) { static $first = new \ArrayObject([$v]); return $first[0]; }
probe([
    'constant by name' => fn($name) => Limits::{$name}, 'static initialiser' => fn($name) => initialised($name),
], ['LOW'], ['NAME'], ['NONE'], [1]);

class Version {
    public function __construct(public readonly int $number, private $writes) {}
    public function __clone() { for ($i = 0; $i < $this->writes; $i++) { $this->number = $this->number + 1; } }
}
probe(['clone' => fn($writes) => clone new Version(1, $writes)], [1], [0], [2]);

// On 8.3, the null of a static variable that has yet to be initialised has a mark in its tag.
function uninitialised() { static $value = initialised(1); }
$marked = (new ReflectionFunction('uninitialised'))->getStaticVariables()['value'];
probe([
    'marked null' => function ($v) { static $box = new Version(1, 0); return [$v === null, $v ?? 'none', isset($v), !$v, $v == 0, "$v", [$v][0], is_null($v), match ($v) { null => 1, default => 2 }]; },
], [null], [$marked], [0]);
