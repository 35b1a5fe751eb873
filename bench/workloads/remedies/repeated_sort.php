<?php

// Keeps a list of scores in order.
namespace Workload;

function before(): int
{
    $scores = [];
    for ($player = 0; $player < 3500; $player++) {
        $scores[] = $player * 7919 % 10007;
        sort($scores); // Finding: sort() sorts
    }
    return $scores[1000];
}

function after(): int
{
    $scores = [];
    for ($player = 0; $player < 3500; $player++) {
        $scores[] = $player * 7919 % 10007;
    }
    sort($scores);
    return $scores[1000];
}
