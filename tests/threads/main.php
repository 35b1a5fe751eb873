<?php

// Started by ./run, tests/slow/threads and tests/slow/thread-sanitizer. A test runs if its name matches a pattern.
// usage: main.php --programs=FOLDER [OPTION]... [PATTERN]...
//   --without-tusk    leave Tusk out, to see whether a failure is PHP's own
//   --versions=LIST   the PHPs whose command lines run under MemoryDenyWriteExecute
//   --soak=COUNT      play the soak instead, with so many requests
//   --reports=FOLDER  the host has ThreadSanitizer, whose reports go there

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;

require __DIR__ . '/autoload.php';

$options = getopt('', ['programs:', 'without-tusk', 'versions:', 'soak:', 'reports:'], $firstPattern);
$sanitizer = isset($options['reports']) ? new Sanitizer($options['reports']) : null;
$hasTusk = !isset($options['without-tusk']);
$setup = new Setup($options['programs'], $hasTusk, $sanitizer);
$suites = match (true) {
    isset($options['soak']) => [new Soak((int) $options['soak'])],
    $sanitizer !== null => [$sanitizer, new HostScenarios()],
    default => [new HostScenarios(), new ApacheScenarios(), new BanScenarios(explode(',', $options['versions']))],
};
$wanted = '~' . implode('|', array_slice($argv, $firstPattern)) . '~';
[$passed, $failed] = [0, 0];
foreach ($suites as $suite) {
    foreach ($suite->scenarios() as $name => $scenario) {
        if (!preg_match($wanted, $name)) {
            continue;
        }
        $start = hrtime(true);
        try {
            Stage::play($setup, $scenario);
            printf("ok %5.1f s  %s\n", (hrtime(true) - $start) / 1e9, $name);
            $passed++;
        } catch (Failure | \RuntimeException $failure) {
            echo "FAILED $name: {$failure->getMessage()}\n";
            $failed++;
        }
    }
}
echo "$passed passed, $failed failed\n";
exit($passed > 0 && $failed === 0 ? 0 : 1);
