<?php

// Named, unpacked and variadic arguments.
namespace Workload\Arguments;

function price(int $net, int $tax = 20, int $discount = 0, int $shipping = 5): int
{
    return $net + intdiv($net * $tax, 100) - $discount + $shipping;
}

function largest(int ...$numbers): int
{
    return count($numbers) > 2 && $numbers[2] > $numbers[0] ? $numbers[2] : $numbers[0];
}

function forward(callable $target, ...$arguments)
{
    return $target(...$arguments);
}

return function (): string {
    $sum = 0;
    $price = price(...);
    for ($i = 0; $i < 300000; $i++) {
        $terms = [$i % 1000, 7, $i % 3];
        $sum += price(net: $i % 100, discount: 2) + price($i % 50, tax: 7) + price(...$terms);
        $sum += largest($i % 7, 1, 4) + forward($price, $i % 9, 10) + call_user_func_array($price, $terms);
    }
    return (string) $sum;
};
