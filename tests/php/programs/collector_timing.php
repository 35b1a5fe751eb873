<?php
// Counts and roots that compiled code puts off are right whenever the collector or a destructor can tell.
require __DIR__ . '/probe.inc';

class Holder { public $held; public ?Tracked $typed = null; }
class Garbage { public $self; public function __destruct() { $GLOBALS['holder']->held = new Tracked('second'); } }
function visit($holder, $nodes, $i) { $held = $holder->held; $node = $nodes[$i]; $node = null; $held = null; return $i; }
function touch_all($first, $nodes, $count) {
    for ($i = 0; $i < $count; $i++) { $node = $nodes[$i]; $node = null; $held = $first; $held = null; }
    return gc_status()['roots'];
}
for ($nodes = [], $i = 0; $i < 12000; $i++) { $nodes[] = new stdClass(); }
$holder = new Holder();
$holder->held = new Tracked('first');
$visit = 'visit';
for ($i = 0; $i < 300; $i++) { $visit($holder, $nodes, 0); touch_all($holder, $nodes, 3); }
gc_collect_cycles();
$garbage = new Garbage();
$garbage->self = $garbage;
$garbage = null;
for ($i = 0; $i < 12000; $i++) { $visit($holder, $nodes, $i); }
echo "visited\n";
gc_collect_cycles();
echo touch_all($holder, $nodes, 12000), "\n";

function ignore(...$arguments) { return 1; }
function &referred() { $list = [new stdClass()]; return $list; }
class Clearer extends Tracked { public function __destruct() { $this->next->typed = null; echo 'cleared '; } }
probe([
    'extra and named arguments, called from PHP' => fn() => ignore(new Tracked('positional'), key: new Tracked('named')),
    'the same from C' => fn() => (new ReflectionFunction('ignore'))->invoke(new Tracked('positional'), key: new Tracked('named')),
    'a reference that dies in a foreach' => function () { gc_collect_cycles(); foreach (referred() as $_) { return gc_status()['roots']; } },
    // The engine's first run of the assignment, which fills its cache, has another order.
    'a typed property that the old value overwrites' => function () {
        foreach ([fn() => '', null] as $filter) {
            ob_start($filter);
            $holder = new Holder();
            $holder->typed = new Clearer('old', $holder);
            $holder->typed = new Tracked('new');
            ob_end_flush();
        }
    },
], []);
