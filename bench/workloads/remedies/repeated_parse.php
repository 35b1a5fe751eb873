<?php

// Looks up rates that are stored as JSON.
namespace Workload;

function before(): int
{
    $stored = json_encode(range(100, 199));
    $sum = 0;
    for ($order = 0; $order < 100000; $order++) {
        $rates = json_decode($stored); // Finding: json_decode() parses
        $sum += $rates[$order % 100];
    }
    return $sum;
}

function after(): int
{
    $rates = json_decode(json_encode(range(100, 199)));
    $sum = 0;
    for ($order = 0; $order < 100000; $order++) {
        $sum += $rates[$order % 100];
    }
    return $sum;
}
