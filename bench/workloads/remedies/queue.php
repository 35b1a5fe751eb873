<?php

// Works through a queue of jobs, some of which bring another.
namespace Workload;

function before(): int
{
    $jobs = range(1, 20000);
    $sum = 0;
    while ($jobs !== []) {
        $job = array_shift($jobs); // Finding: array_shift() moves
        $sum += $job;
        if ($job % 10 === 0) {
            $jobs[] = $job + 1;
        }
    }
    return $sum;
}

function after(): int
{
    $jobs = range(1, 20000);
    $sum = 0;
    for ($head = 0; $head < count($jobs); $head++) {
        $job = $jobs[$head];
        $sum += $job;
        if ($job % 10 === 0) {
            $jobs[] = $job + 1;
        }
    }
    return $sum;
}
