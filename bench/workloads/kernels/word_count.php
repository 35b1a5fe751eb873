<?php

// String-keyed arrays: word counts, nested successor counts, records updated in place.
namespace Workload\WordCount;

function makeLines(): array
{
    $seed = 7;
    $syllables = ['ka', 'ro', 'mi', 'ten', 'su', 'val', 'do', 'ne', 'pri', 'ost', 'lu', 'ber', 'fa', 'gin'];
    $lines = [];
    for ($line = 0; $line < 5000; $line++) {
        $words = [];
        for ($i = 0; $i < 12; $i++) {
            $seed = $seed * 48271 % 2147483647;
            $word = '';
            // The product of two draws makes a few words common and most words rare.
            for ($rank = intdiv(($seed % 97 + 1) * (($seed >> 8) % 89 + 1), 5) + 1; $rank > 0; $rank = intdiv($rank, 14)) {
                $word .= $syllables[$rank % 14];
            }
            $words[] = $word;
        }
        $lines[] = implode(' ', $words);
    }
    return $lines;
}

function summarize(array $lines): array
{
    $counts = [];
    $followers = [];
    $places = [];
    foreach ($lines as $number => $line) {
        $previous = null;
        foreach (explode(' ', $line) as $word) {
            if (isset($counts[$word])) {
                $counts[$word]++;
            } else {
                $counts[$word] = 1;
                $places[$word] = ['first' => $number, 'last' => $number, 'lines' => 1];
            }
            if ($places[$word]['last'] !== $number) {
                $places[$word]['last'] = $number;
                $places[$word]['lines'] += 1;
            }
            if ($previous !== null) {
                $followers[$previous][$word] = ($followers[$previous][$word] ?? 0) + 1;
            }
            $previous = $word;
        }
    }

    $report = [];
    foreach ($followers as $word => $next) {
        $best = '';
        $bestCount = 0;
        foreach ($next as $candidate => $count) {
            if ($count > $bestCount) {
                $best = $candidate;
                $bestCount = $count;
            }
        }
        $report[$word] = $counts[$word] + $places[$word]['lines'] + $places[$word]['first'] + $counts[$best];
    }
    return $report;
}

$lines = makeLines();

return function () use ($lines): string {
    $sum = 0;
    for ($round = 0; $round < 6; $round++) {
        foreach (summarize($lines) as $word => $score) {
            $sum = ($sum * 33 + $score + strlen($word)) % 1000000007;
        }
    }
    return (string) $sum;
};
