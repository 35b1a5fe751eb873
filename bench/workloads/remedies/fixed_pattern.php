<?php

// Counts the paths below a folder.
namespace Workload;

const PATHS = ['/admin/users', '/shop/cart', '/admin/orders/17', '/', '/shop/admin/'];

function before(): int
{
    $count = 0;
    for ($visit = 0; $visit < 8000000; $visit++) {
        $path = PATHS[$visit % 5];
        $count += preg_match('~^/admin/~', $path); // Finding: preg_match() runs
    }
    return $count;
}

function after(): int
{
    $count = 0;
    for ($visit = 0; $visit < 8000000; $visit++) {
        $path = PATHS[$visit % 5];
        $count += (int) str_starts_with($path, '/admin/');
    }
    return $count;
}
