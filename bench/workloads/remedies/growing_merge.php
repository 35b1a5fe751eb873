<?php

// Gathers the ids of many pages of results.
namespace Workload;

function before(): int
{
    $ids = [];
    for ($page = 0; $page < 12000; $page++) {
        $more = [$page, $page * 2];
        $ids = array_merge($ids, $more); // Finding: array_merge() copies
    }
    return array_sum($ids);
}

function after(): int
{
    $ids = [];
    for ($page = 0; $page < 12000; $page++) {
        $more = [$page, $page * 2];
        array_push($ids, ...$more);
    }
    return array_sum($ids);
}
