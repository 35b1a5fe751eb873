<?php

// Lists the commonest words of some files: strings, hash arrays and callbacks.
// usage: scripts/run examples/word_frequency.php [FILE]...

declare(strict_types=1);

namespace Examples\WordFrequency;

/** @return \Generator<string> */
function words(string $text): \Generator
{
    $word = '';
    for ($i = 0, $length = strlen($text); $i <= $length; $i++) {
        $character = strtolower($text[$i] ?? ' ');
        if (ord($character) >= ord('a') && ord($character) <= ord('z')) {
            $word .= $character;
        } elseif ($word !== '') {
            yield $word;
            $word = '';
        }
    }
}

$counts = [];
foreach (array_slice($argv, 1) ?: [dirname(__DIR__) . '/LICENSE'] as $file) {
    if (!is_file($file) || !is_readable($file)) {
        fwrite(STDERR, "cannot read $file\n");
        exit(1);
    }
    foreach (words(file_get_contents($file)) as $word) {
        $counts[$word] = ($counts[$word] ?? 0) + 1;
    }
}
uksort($counts, fn(string $a, string $b): int => $counts[$b] <=> $counts[$a] ?: strcmp($a, $b));
foreach (array_slice($counts, 0, 10) as $word => $count) {
    printf("%7d %s\n", $count, $word);
}
