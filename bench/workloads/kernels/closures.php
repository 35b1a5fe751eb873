<?php

// Closures called from built-in functions (array_map, array_filter, usort) and from PHP code.
namespace Workload\Closures;

function pipeline(callable ...$stages): \Closure
{
    return function ($value) use ($stages) {
        foreach ($stages as $stage) {
            $value = $stage($value);
        }
        return $value;
    };
}

function groupBy(array $items, callable $keyOf): array
{
    $groups = [];
    foreach ($items as $item) {
        $groups[$keyOf($item)][] = $item;
    }
    return $groups;
}

function report(int $count, int $taxPercent): int
{
    $regions = ['north', 'south', 'east', 'west', 'central'];
    $orders = array_map(fn(int $id) => [
        'id' => $id,
        'region' => $regions[$id * 7 % 5],
        'price' => $id * 7919 % 5003,
        'quantity' => $id * 31 % 9,
    ], range(1, $count));

    $charge = pipeline(
        fn($order) => $order['price'] * $order['quantity'],
        fn($net) => $net > 10000 ? $net - intdiv($net, 20) : $net,
        fn($net) => $net + intdiv($net * $taxPercent, 100),
    );
    $orders = array_filter($orders, fn($order) => $order['quantity'] > 0);
    $orders = array_map(fn($order) => $order + ['total' => $charge($order)], $orders);

    $sum = 0;
    foreach (groupBy($orders, fn($order) => $order['region']) as $group) {
        usort($group, fn($a, $b) => $b['total'] <=> $a['total'] ?: $a['id'] <=> $b['id']);
        $sum += array_reduce($group, fn($carry, $order) => ($carry * 31 + $order['id']) % 1000003, 0);
        array_walk($group, function ($order, $rank) use (&$sum) {
            if ($rank % 10 === 0) {
                $sum += $order['total'];
            }
        });
    }
    return $sum;
}

return function (): string {
    $sum = 0;
    for ($tax = 0; $tax < 30; $tax++) {
        $sum += report(2000, $tax);
    }
    return (string) $sum;
};
