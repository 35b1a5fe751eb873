<?php

// Counts the fields that are not numbers.
namespace Workload;

function parse(string $field): int
{
    return is_numeric($field) ? (int) $field : throw new \DomainException('no number'); // Finding: exceptions
}

function tryToParse(string $field): ?int
{
    return is_numeric($field) ? (int) $field : null;
}

function before(): int
{
    $bad = 0;
    for ($row = 0; $row < 2000000; $row++) {
        try {
            parse($row % 2 ? '12' : 'n/a');
        } catch (\DomainException) {
            $bad++;
        }
    }
    return $bad;
}

function after(): int
{
    $bad = 0;
    for ($row = 0; $row < 2000000; $row++) {
        $bad += (int) (tryToParse($row % 2 ? '12' : 'n/a') === null);
    }
    return $bad;
}
