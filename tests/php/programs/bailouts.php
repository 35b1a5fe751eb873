<?php
// Any allocation may end the script, and shutdown functions then see the heap as it is.
// Exit status: 255
ini_set('display_errors', '0');
ini_set('memory_limit', '32M');
class Job { public $name; public $current; public $step = 'none'; }
function render(Job $job, Job $watched, string $body) {
    $job->current = $job->name;
    $job->step = 'before';
    $page = 'head' . $body;
    $job->step = 'after';
    $busy = isset($watched->current);
    $job->current = null;
    return $busy ? strlen($page) : 0;
}
$job = new Job();
$job->name = str_repeat('name', 20 + $argc);
register_shutdown_function(function () use ($job) {
    $job->current = null;
    $other = str_repeat('junk', 20 + $GLOBALS['argc']);
    echo substr(error_get_last()['message'], 0, 19), ", $job->step, ", substr($job->name, 0, 8), ', ', render($job, $job, ''), "\n";
});
for ($turn = 0; $turn < 300; $turn++) { render($job, $job, 'body'); }
render($job, $job, str_repeat('x', 20 << 20));
