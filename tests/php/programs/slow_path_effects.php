<?php
// PHP code that runs on a slow path may do all that any code can.
require __DIR__ . '/probe.inc';

class Chain { public ?Chain $next = null; }
class Busy { public function __destruct() { $a = $b = $c = $d = 1; $GLOBALS['ends'] += $a + $b + $c + $d; } }
function walk(Chain $end, Chain $from) { for ($link = $from->next; $link !== null && $link !== $end;) { $link = $link->next; } }
function kind_of($value) { return get_debug_type($value) . count(get_defined_vars()); }
$ends = 0;
$head = new Chain();
$head->next = new Chain();
probe(['a destructor between an inlined call and a real one' => function ($head) {
    $busy = new Busy();
    walk($head->next, $head);
    unset($busy);
    return kind_of($head);
}], [$head]);

probe([
    'a string that has become a key is not written in place' => function ($text) {
        $text = fresh($text);
        $text[0] = 'a';
        $seen = [0 => 0, 'x' => 0];
        $text[0] = 'b';
        $seen[$text] = 1;
        $text[0] = 'c';
        return [$seen, $text];
    },
    'an array grows between two loops that never go round' => function ($text) {
        $list = range(1, strlen($text));
        $list[0] = 0;
        foreach ($list as $first) { break; }
        for ($i = 0; $i < 1; $i++) { break; }
        array_push($list, ...range(1, 20));
        $list[0] = 9;
        foreach ($list as $second) { break; }
        return [$first, $second];
    },
], ['xyz'], ['longer']);

function claim_global() { global $claimed; $claimed++; }
for ($claimed = $sum = $turn = 0; $turn < 300; $turn++) { $claimed = $turn; claim_global(); $sum += $claimed; unset($claimed); }
echo "$sum\n";

// The default autoloader's file shares the locals of whoever needs the class, even those that nothing will read.
$directory = sys_get_temp_dir() . '/tusk-autoload-' . getmypid();
mkdir($directory);
set_include_path($directory);
spl_autoload_register();
function by_builtin($class, $n) { $spent = $n * 2; $total = $n + 1; class_exists($class); return $total + 1; }
function by_new($class, $n) { $spent = $n * 2; $total = $n + 1; new $class(); return $total + 1; }
function by_iterator($class, $n) {
    $spent = $n * 2;
    $total = fresh("n$n");
    foreach (new CallbackFilterIterator(new ArrayIterator([1 => 'stdClass', 2 => $class]), 'is_a_class') as $total) {}
    return $total;
}
function is_a_class($name) { return true; }
function by_loop($class, $n) { for ($total = $spent = 0; $spent < 3; $spent++) { $total++; method_exists($class, 'm'); } return $total; }
function by_default($class, $n, $total = Loaded4::START) { $spent = isset($extra); return [$total, $spent]; }
foreach (['by_builtin', 'by_new', 'by_iterator', 'by_loop', 'by_default'] as $number => $subject) {
    file_put_contents($file = "$directory/loaded$number.php", "<?php class Loaded$number { const START = 5; }" . '
        echo "sees ", $spent ?? "nothing", "\n"; $total = 1000; $extra = new Tracked("extra");');
    for ($turn = 0; $turn < 200; $turn++) { $subject('stdClass', $turn, 1); }
    echo "$subject: ", json_encode($subject("Loaded$number", 7)), ' then ', json_encode($subject('stdClass', 8, 1)), "\n";
    unlink($file);
}
rmdir($directory);
