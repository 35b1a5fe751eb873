<?php

// Started by ./run. The arguments are patterns: a test runs if its name matches one.

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

require __DIR__ . '/autoload.php';

$tests = [];
$translations = new TranslationTests((bool) getenv('TUSK_ACCEPT'));
foreach (explode("\n", getenv('TUSK_VERSIONS')) as $version) {
    $php = new Php($version);
    if (!is_file($php->extension())) {
        fwrite(STDERR, "{$php->extension()} is missing: run scripts/build\n");
        exit(2);
    }
    $suites = [
        'programs' => (new DifferentialTests($php, (int) (getenv('TUSK_SEED') ?: 1), __DIR__ . '/programs'))->tests(),
        'translations' => $translations->tests($php),
        'behaviour' => (new BehaviourTests($php))->tests(),
        'pacing' => (new PacingTests($php))->tests(),
        'operation' => (new OperationTests($php))->tests(),
        'selection' => (new SelectionTests($php))->tests(),
        'refusal' => (new RefusalTests($php, getenv('TUSK_XDEBUG')))->tests(),
        'file cache' => (new FileCacheTests($php))->tests(),
    ];
    if ($version === Builds::SYSTEM && getenv('TUSK_NEIGHBOURS')) {
        $suites['neighbours'] = (new NeighbourTests($php, getenv('TUSK_NEIGHBOURS')))->tests();
    }
    foreach ($suites as $group => $suite) {
        foreach ($suite as $name => $test) {
            $tests["$group/$name (PHP $version)"] = $test;
        }
    }
}

$status = Scheduler::runMatching($tests, array_slice($argv, 1));
$translations->finish();
exit($status);
