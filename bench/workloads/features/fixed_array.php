<?php

// SplFixedArray as a sieve and as a table of prefix sums.
namespace Workload\FixedArray;

return function (): string {
    $size = 30000;
    $total = 0;
    for ($round = 0; $round < 25; $round++) {
        $composite = new \SplFixedArray($size);
        $sums = new \SplFixedArray($size);
        $sums[1] = $round;
        for ($number = 2; $number < $size; $number++) {
            $sums[$number] = $sums[$number - 1] + (isset($composite[$number]) ? 0 : $number);
            for ($multiple = 2 * $number; $composite[$number] === null && $multiple < $size; $multiple += $number) {
                $composite[$multiple] = true;
            }
        }
        $total += $sums[$size - 1];
    }
    return (string) $total;
};
