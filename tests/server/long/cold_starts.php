<?php

// Starts a pool of four workers over and over, and loads it with the programs in which workers race.
// usage: cold_starts.php VERSION COUNT

declare(strict_types=1);

namespace Tusk\Tests\Server;

require __DIR__ . '/../autoload.php';

const RACE = __DIR__ . '/../../../../shared/faults/servers/result_used_later.php';

[, $version, $count] = $argv;
Pool::play($version, function (Pool $pool) use ($count): void {
    $pool->site->addFixture('shop');
    $pool->site->write('race.php', file_get_contents(RACE));
    $settings = ["sys_temp_dir={$pool->site->directory}"];
    $pool->start($settings);
    $pages = ['race.php' => $pool->expect('race.php', 'alive=0'), 'index.php' => $pool->expect('index.php', 'Book')];
    for ($start = 0; $pool->tusk !== null && $start < (int) $count; $start++) {
        $pool->start([...$settings, ...($start % 2 === 0 ? TuskSteps::DEFAULTS : ['tusk.verify=0'])], workers: 4);
        $pool->tusk->forgetLog();
        $pool->tusk->load(
            8,
            40,
            fn(int $number): string => $number < 8 ? 'race.php' : 'index.php',
            fn(string $address, string $page): bool => $page === $pages[$address],
        );
        Failure::unless($pool->tusk->optimizedFunctions() !== [], 'nothing is compiled');
    }
});
echo "$count cold starts\n";
