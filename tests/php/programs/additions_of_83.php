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
