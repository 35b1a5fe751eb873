<?php

// For a build with tests/slow/faults/crashes.patch: a loaded pool heals after each of its three crashes.

declare(strict_types=1);

namespace Tusk\Tests\Server;

require __DIR__ . '/../autoload.php';

const WORKERS = 4;
const VICTIMS = [
    'flip' => ['~$n', 'compiled code of'],
    'ending' => ['(int) str_ends_with("n$n", "7")', 'a call from compiled code of'],
    'cube' => ['$n ** 3', 'the compiler, at work on'],
];

foreach (VICTIMS as $name => [$expression, $place]) {
    Pool::play(Server::FPM_VERSION, function (Pool $pool) use ($name, $expression, $place): void {
        $pool->site->write('index.php', "<?php
            function $name(\$n) { return $expression; }
            function other(\$n) { return \$n + 1; }
            echo 'sum ', array_sum(array_map('$name', array_map('other', range(1, 20))));");
        $pool->start(TuskSteps::DEFAULTS, WORKERS);
        $pool->allowCrashes();
        $page = $pool->expect('index.php', 'sum');
        if ($pool->tusk !== null) {
            $isRight = fn(string $_, string $body): bool => $body === $page;
            $lost = $pool->tusk->load(2 * WORKERS, 3000, fn(): string => 'index.php', $isRight, WORKERS);
            $log = $pool->site->read('php.log');
            Failure::unless($lost > 0 && substr_count($log, "in $place $name at ") === $lost, "$lost lost:\n$log");
            Failure::unless(array_column($pool->tusk->status()['crashes'], 'function') === [$name], 'not listed');
            $pool->tusk->expectCompiled('other');
            echo "$lost of 3000 requests lost in $place $name\n";
        }
    });
}
