<?php

// Started by ./run. The arguments are patterns: a test runs if its name matches one.

declare(strict_types=1);

namespace Tusk\Tests;

require __DIR__ . '/../../tools/autoload.php';
spl_autoload_register(function (string $class): void {
    require __DIR__ . '/src/' . substr($class, strlen(__NAMESPACE__) + 1) . '.php';
});

$tests = [];
$translations = new TranslationTests((bool) getenv('TUSK_ACCEPT'));
foreach (explode("\n", getenv('TUSK_VERSIONS')) as $version) {
    $php = new Php($version);
    if (!is_file($php->extension())) {
        fwrite(STDERR, "{$php->extension()} is missing: run scripts/build\n");
        exit(2);
    }
    $suites = [
        'programs' => (new DifferentialTests($php, (int) (getenv('TUSK_SEED') ?: 1)))->tests(),
        'translations' => $translations->tests($php),
        'behaviour' => (new BehaviourTests($php))->tests(),
        'pacing' => (new PacingTests($php))->tests(),
        'operation' => (new OperationTests($php))->tests(),
        'selection' => (new SelectionTests($php))->tests(),
        'refusal' => (new RefusalTests($php, getenv('TUSK_XDEBUG')))->tests(),
    ];
    foreach ($suites as $group => $suite) {
        foreach ($suite as $name => $test) {
            $tests["$group/$name (PHP $version)"] = $test;
        }
    }
}

$wanted = '~' . implode('|', array_slice($argv, 1)) . '~';
$tests = array_filter($tests, fn(string $name): bool => (bool) preg_match($wanted, $name), ARRAY_FILTER_USE_KEY);
$failed = Scheduler::run($tests, (int) getenv('TUSK_JOBS'));
$translations->finish();
printf("%d passed, %d failed\n", count($tests) - $failed, $failed);
exit($tests && !$failed ? 0 : 1);
