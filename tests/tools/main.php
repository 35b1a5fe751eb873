<?php

// Started by ./run. Each test is a pair of what happened and what should have.

declare(strict_types=1);

namespace Tusk\Tests\Tools;

require __DIR__ . '/../../tools/autoload.php';
require __DIR__ . '/src/FastCgiTests.php';
require __DIR__ . '/src/ProcessTests.php';

[$passed, $failed] = [0, 0];
foreach ([ProcessTests::results(), FastCgiTests::results()] as $results) {
    foreach ($results as $name => [$actual, $expected]) {
        if ($actual === $expected) {
            $passed++;
        } else {
            $failed++;
            echo "FAILED $name: ", json_encode($actual), ' instead of ', json_encode($expected), "\n";
        }
    }
}
echo "$passed passed, $failed failed\n";
exit($failed === 0 ? 0 : 1);
