<?php

// Generators: a lazy pipeline, recursive delegation, and coroutines driven with send().
namespace Workload\Generators;

function readings(int $seed): \Generator
{
    while (true) {
        $seed = $seed * 48271 % 2147483647;
        yield $seed % 1000;
    }
}

function above(iterable $values, int $floor): \Generator
{
    foreach ($values as $value) {
        if ($value > $floor) {
            yield $value;
        }
    }
}

function differences(iterable $values): \Generator
{
    $last = 0;
    foreach ($values as $index => $value) {
        yield $index => $value - $last;
        $last = $value;
    }
}

function take(iterable $values, int $count): \Generator
{
    foreach ($values as $key => $value) {
        if ($count-- === 0) {
            return;
        }
        yield $key => $value;
    }
}

function hanoi(int $discs, int $from, int $to, int $spare): \Generator
{
    if ($discs > 0) {
        yield from hanoi($discs - 1, $from, $spare, $to);
        yield $from * 3 + $to;
        yield from hanoi($discs - 1, $spare, $to, $from);
    }
}

function smoother(int $weight): \Generator
{
    $level = 0;
    while (($sample = yield $level) !== null) {
        $level = ($level * $weight + $sample * (16 - $weight)) >> 4;
    }
    return $level;
}

return function (): string {
    $sum = 0;
    foreach (take(differences(above(readings(5), 250)), 300000) as $index => $step) {
        $sum += $index & 1 ? $step : -$step;
    }

    $moves = 0;
    foreach (hanoi(16, 0, 1, 2) as $move) {
        $moves = ($moves * 9 + $move) % 1000003;
    }

    $stages = [smoother(4), smoother(8), smoother(12)];
    $level = 0;
    foreach (take(readings(9), 100000) as $value) {
        foreach ($stages as $stage) {
            $value = $stage->send($value);
        }
        $level += $value;
    }
    return "$sum:$moves:$level";
};
