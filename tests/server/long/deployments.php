<?php

// Deploys PHP-Parser again and again by symlink, under load and with a 32M cache. Prints the CPU time of a warm
// request in the last release, over that of the first release on a server that takes turns with it.
// usage: deployments.php COUNT

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Process\Process;

require __DIR__ . '/../autoload.php';

const SETTINGS = [
    ...TuskSteps::DEFAULTS, 'tusk.cache_size=32M', 'tusk.log=', 'extension=tokenizer', 'extension=ctype',
    // Opcache has room for all releases, so that none of its restarts helps.
    'opcache.memory_consumption=1024', 'opcache.max_accelerated_files=100000', 'opcache.interned_strings_buffer=64',
];
const PAGE = '<?php
    $cpu = fn() => ($use = getrusage())["ru_utime.tv_sec"] + $use["ru_stime.tv_sec"]
        + ($use["ru_utime.tv_usec"] + $use["ru_stime.tv_usec"]) / 1e6;
    $start = $cpu();
    spl_autoload_register(fn($class) => require __DIR__ . "/" . strtr($class, "\\\\", "/") . ".php");
    $tree = (new PhpParser\ParserFactory())->create(3)->parse(file_get_contents(__DIR__ . "/PhpParser/Comment.php"));
    echo md5((new PhpParser\PrettyPrinter\Standard())->prettyPrint($tree));
    header("X-Cpu: " . ($cpu() - $start));';
const REQUESTS_A_RELEASE = 60;
const REQUESTS_TO_SETTLE = 3000;
const TURNS = 41;
const REQUESTS_A_TURN = 40;

$deploy = function (Site $site, int $release): void {
    $site->write("release$release/index.php", str_replace('<?php', '<?php ob_start();', PAGE));
    Process::outputOf(['cp', '-r', '/usr/share/php/PhpParser', $site->path("release$release")]);
    $site->link('current', "release$release");
};
$load = function (Pool $pool, string $page, int $requests): void {
    $pool->tusk->load(8, $requests, fn() => 'current/index.php', fn(string $_, string $body) => $body === $page);
};
$cpuOf = fn(Pool $pool): float => array_sum(array_map(
    fn(): float => (float) $pool->await($pool->send('current/index.php'))->header('X-Cpu'),
    range(1, REQUESTS_A_TURN),
));
$begin = function (Pool $pool) use ($deploy): string {
    $deploy($pool->site, 1);
    $pool->start(SETTINGS, workers: 4);
    return $pool->get('current/index.php');
};

Pool::play(Server::FPM_VERSION, function (Pool $last) use ($argv, $begin, $deploy, $load, $cpuOf): void {
    $page = $begin($last);
    Failure::unless(strlen($page) === 32, $page);
    if ($last->tusk === null) {
        return;
    }
    for ($release = 2; $release <= (int) $argv[1]; $release++) {
        $load($last, $page, REQUESTS_A_RELEASE);
        $deploy($last->site, $release);
    }
    $load($last, $page, REQUESTS_TO_SETTLE);
    Pool::play(Server::FPM_VERSION, function (Pool $first) use ($last, $begin, $load, $cpuOf): void {
        $page = $begin($first);
        if ($first->tusk !== null) {
            $load($first, $page, REQUESTS_TO_SETTLE);
            $ratios = array_map(fn(): float => $cpuOf($last) / $cpuOf($first), range(1, TURNS));
            sort($ratios);
            printf("last release over first: %.3f (quartiles %.3f and %.3f)\n", $ratios[20], $ratios[10], $ratios[30]);
        }
    });
    $status = $last->tusk->status();
    echo "{$status['reclaims']} reclaims, {$status['restarts']} restarts of opcache, ",
        "{$status['translations']['optimized']} translations\n";
});
