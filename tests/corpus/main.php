<?php

// Started by ../slow/corpus: to ask what is needed, and then once for each program and PHP version.

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

require __DIR__ . '/autoload.php';

try {
    $options = new Options(array_slice($argv, 1));
    $programs = Catalogue::select($options);
} catch (\InvalidArgumentException $problem) {
    fwrite(STDERR, "corpus: {$problem->getMessage()}\n" . Options::USAGE . "\n");
    exit(2);
}

if ($options->action === Options::HELP) {
    echo Options::USAGE, "\n";
} elseif ($options->action === Options::LIST) {
    echo implode("\n", array_keys($programs)), "\n";
} elseif ($options->action === Options::PACKAGES) {
    $packages = array_map(static fn (Program $each): array => $each->packages(), array_values($programs));
    echo implode(' ', array_unique(array_merge(...$packages))), "\n";
} else {
    [$name, $version] = explode('@', $options->job);
    (new Job($name, $programs[$name], $version, $options))->run();
}
