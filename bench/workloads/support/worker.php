<?php

// php worker.php WORKLOAD N   runs N iterations and prints their times and checksums.
// php worker.php WORKLOAD     answers bench/run: questions on descriptor 3, answers on 4.
namespace Workload;

require __DIR__ . '/probe.php';

function load(string $file): \Closure
{
    return require $file;
}

function iterate(\Closure $workload): array
{
    $start = cpuMilliseconds();
    $checksum = $workload();
    return [cpuMilliseconds() - $start, $checksum];
}

function main(array $arguments): void
{
    $workload = load(realpath($arguments[1]));
    if (isset($arguments[2])) {
        for ($left = (int) $arguments[2]; $left > 0; $left--) {
            vprintf("%8.1f ms  %s\n", iterate($workload));
        }
        return;
    }
    $questions = fopen('php://fd/3', 'r');
    $answers = fopen('php://fd/4', 'w');
    while ($question = fgets($questions)) {
        fwrite($answers, json_encode($question === "engine\n" ? engine() : iterate($workload)) . "\n");
    }
}

main($argv);
