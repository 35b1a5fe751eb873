<?php

// Started by ./run. The arguments are patterns: a test runs if its name matches one.

declare(strict_types=1);

namespace Tusk\Tests;

require __DIR__ . '/../php/autoload.php';
foreach (glob(__DIR__ . '/src/*.php') as $file) {
    require_once $file;
}

$zendTests = parse_ini_string(getenv('TUSK_ZEND_TESTS'), scanner_mode: INI_SCANNER_RAW);
$otherExtension = getenv('TUSK_PHPT_EXTENSION');
$tests = [];
foreach (explode("\n", getenv('TUSK_VERSIONS')) as $version) {
    $php = new Php($version);
    $suites = ['spy' => new SpyTests($php)];
    if ($directory = $zendTests[$version] ?? null) {
        $suites['zend_test'] = new PhptTests($php, "$directory/zend_test.so", glob("$directory/tests/observer*.phpt"));
    }
    if ($otherExtension) {
        $suites['other'] = new PhptTests($php, $otherExtension, glob(getenv('TUSK_PHPT'), GLOB_BRACE));
    }
    foreach ($suites as $group => $suite) {
        foreach ($suite->tests() as $name => $test) {
            $tests["$group/$name (PHP $version)"] = $test;
        }
    }
}
exit(Scheduler::runMatching($tests, array_slice($argv, 1)));
