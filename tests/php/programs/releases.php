<?php
// What is freed without the engine: extra arguments, tables of properties, and references that live on.
require __DIR__ . '/probe.inc';

function roots(): string { return 'roots ' . gc_status()['roots'] . ' '; }
function ignores($first) { for ($i = 0; $i < 2; $i++) { $first++; } return $first; }
function gathers($first, ...$rest) { return $rest[0]; }
function changes(&...$rest) { return count($rest); }
#[AllowDynamicProperties] class Open { public $declared; public function __get($name) { return $name; } }
$held = [[fresh('held')]];
probe([
    'extra arguments' => function ($odd) {
        gc_collect_cycles();
        [$list, $text, $object] = [[$odd], fresh('text'), new Tracked('kept')];
        ignores(1, $text, fresh('dies'), $odd ? $list : 2, $text, $odd ? new Tracked('extra') : 3);
        echo roots(), gathers(1, fresh('returned'), $list, $object, $object, $odd ? new Tracked('last') : 0), roots(), changes($list, $text), roots();
        return $odd ? gathers(1, 2, named: new Tracked('named')) : 0;
    },
    'tables' => function ($odd) {
        $open = new Open();
        [$open->declared, $open->added, $open->{7}] = [new Tracked('declared'), new Tracked('added'), $open->{fresh('magic')}];
        $plain = (object) ['a' => new Tracked('a'), fresh('b') => [new Tracked('b')]];
        $copy = $odd ? [(array) $plain, get_object_vars($open), clone $plain] : null;
        unset($open, $plain);
        echo 'after ';
    },
    'walked table' => function ($odd) { foreach ((object) ['a' => new Tracked('a'), 'b' => $odd] as $value) { if ($odd) { return 1; } } },
    'references' => function ($odd) {
        if ($odd) { gc_collect_cycles(); }
        $before = gc_status()['roots'];
        (function () { global $held; return count($held); })();
        return gc_status()['roots'] - $before;
    },
], [false], [true]);
