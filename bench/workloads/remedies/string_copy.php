<?php

// Writes a log with the newest entry first.
namespace Workload;

function before(): int
{
    $log = '';
    for ($number = 0; $number < 15000; $number++) {
        $entry = "entry $number\n";
        $log = $entry . $log; // Finding: builds a new string
    }
    return crc32($log);
}

function after(): int
{
    $entries = [];
    for ($number = 0; $number < 15000; $number++) {
        $entries[] = "entry $number\n";
    }
    return crc32(implode(array_reverse($entries)));
}
