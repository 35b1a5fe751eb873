<?php

// Symfony Yaml dumps configuration trees and parses them back.
namespace Workload\Yaml;

use Symfony\Component\Yaml\Yaml;

require_once 'Symfony/Component/Yaml/autoload.php';
require_once __DIR__ . '/../support/Text.php';

$text = new \Workload\Text(404);
$service = fn() => [
    'class' => 'Shop\\Service\\' . ucfirst($text->identifier()),
    'public' => $text->int(0, 1) === 1,
    'priority' => $text->int(-20, 200),
    'weight' => $text->int(1, 999) / 8,
    'parent' => $text->pick([null, $text->word()]),
    'description' => $text->pick([$text->sentence(), "{$text->sentence()}\n{$text->sentence()}\n", "it's: {$text->words(3)}"]),
    'arguments' => $text->many($text->int(1, 4), fn() => $text->pick(["@{$text->word()}", "%{$text->word()}%", $text->int(0, 9000)])),
    'tags' => $text->many($text->int(1, 3), fn() => ['name' => "{$text->word()}.{$text->word()}", 'method' => $text->identifier()]),
];
$trees = $text->many(24, fn() => [
    'parameters' => array_combine($text->many(15, fn($i) => "{$text->word()}.$i"), $text->many(15, fn() => $text->words(2))),
    'services' => array_combine($text->many(25, fn($i) => "{$text->word()}_$i"), $text->many(25, $service)),
]);

return function () use ($trees): string {
    $hash = hash_init('crc32b');
    foreach ($trees as $number => $tree) {
        // Flow style begins at depth 3, 4 or 5, so that both styles are read and written.
        $yaml = Yaml::dump($tree, 3 + $number % 3, 2, Yaml::DUMP_MULTI_LINE_LITERAL_BLOCK);
        hash_update($hash, $yaml . json_encode(Yaml::parse($yaml)));
    }
    return hash_final($hash);
};
