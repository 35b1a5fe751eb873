<?php

// Which orders are of a blocked customer?
namespace Workload;

function before(): int
{
    $blocked = range(0, 15000, 3);
    $refused = 0;
    for ($order = 0; $order < 25000; $order++) {
        $customer = $order * 7 % 15000;
        $refused += (int) in_array($customer, $blocked, true); // Finding: in_array() compares
    }
    return $refused;
}

function after(): int
{
    $blocked = array_flip(range(0, 15000, 3));
    $refused = 0;
    for ($order = 0; $order < 25000; $order++) {
        $customer = $order * 7 % 15000;
        $refused += (int) isset($blocked[$customer]);
    }
    return $refused;
}
