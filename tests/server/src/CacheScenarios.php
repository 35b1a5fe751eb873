<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** The cache lasts. */
final class CacheScenarios implements Scenarios
{
    private const SMALL = ['tusk.cache_size=1M', 'tusk.verify=0', 'tusk.compile_budget=0'];

    public function scenarios(string $version): iterable
    {
        $withTusk = fn(\Closure $scenario): \Closure => fn(Pool $pool) => $pool->tusk && $scenario($pool);
        foreach (['pgo', 'live'] as $mode) {
            yield "deployments under load, $mode" => $withTusk(fn(Pool $pool) => $this->deployments($pool, $mode));
        }
        yield 'a long request keeps its code, and nobody waits for it' => $withTusk($this->longRequest(...));
        yield 'a cache that is too small is used up, and then left alone' => $withTusk($this->tooSmall(...));
    }

    /** @return string the release's page */
    private function deploy(Site $site, int $release, int $functions): string
    {
        $source = '<?php ';
        for ($n = 0; $n < $functions; $n++) {
            $source .= "function f$n(\$a) { \$a['k$n'] = \"r$release\" . count(\$a); return strlen(implode(\$a)); }\n";
        }
        $site->write("release$release/index.php", $source . "function all() { for (\$sum = \$n = 0; \$n < $functions; "
            . '$n++) $sum += ("f$n")([1]); return $sum; }
            if (isset($_GET["wait"])) { echo "waiting"; flush(); while (!is_file("../go")) { all(); usleep(999); } }
            echo "sum ", max(array_map("all", range(1, 8)));');
        $site->link('current', "release$release");
        return 'sum ' . $functions * (3 + strlen((string) $release));
    }

    private function deployments(Pool $pool, string $mode): void
    {
        $pool->start([...self::SMALL, "tusk.mode=$mode", 'tusk.retranslate_after=20'], workers: 4);
        [$release, $page] = [100, ''];
        $next = function (int $number) use ($pool, &$release, &$page): string {
            $number % 60 === 0 && $page = $this->deploy($pool->site, $release++, 40);
            return 'current/index.php';
        };
        $pool->tusk->load(8, 3000, $next, function (string $_, string $body) use (&$page): bool {
            return $body === $page;
        });
        $pool->tusk->forgetLog();
        $this->deploy($pool->site, $release, 40);
        Failure::unlessEventually(function () use ($pool, $mode): bool {
            $pool->fetch('current/index.php');
            return $pool->tusk->translationsOf('f39', $mode === 'pgo' ? 'optimized' : 'live') > 0;
        }, 'the last release is not compiled');
        $pool->tusk->expectStatus(fn(array $now): bool => $now['reclaims'] > 1 && !$now['restarts'], 'no fresh start');
        $pool->tusk->expectWarning('Tusk has reached its limit on cache_size');
    }

    private function longRequest(Pool $pool): void
    {
        $pool->start(self::SMALL, workers: 2);
        $first = $this->deploy($pool->site, $release = 100, 100);
        $pool->tusk->warm('current/index.php', 'f99');
        $long = $pool->hold('current/index.php?wait');
        while (!$pool->tusk->status()['cache_full']) {
            $this->deploy($pool->site, ++$release, 100);
            array_map($pool->fetch(...), array_fill(0, 5, 'current/index.php'));
        }
        $pool->tusk->expectInterpreted('release100/index.php');
        Failure::unlessEventually(function () use ($pool): bool {
            $before = $pool->tusk->status()['entries'];
            $pool->fetch('release100/index.php');
            return $pool->tusk->status()['entries'] > $before;
        }, 'the others stay in the interpreter');
        $pool->tusk->expectStatus(fn(array $status): bool => $status['reclaims'] === 0, 'running code is freed');
        $pool->site->write('go', '');
        Failure::unless($pool->receive($long) === "waiting$first", 'the long request goes wrong');
    }

    private function tooSmall(Pool $pool): void
    {
        $pool->start(self::SMALL);
        $page = $this->deploy($pool->site, 100, 900);
        for ($round = 0; $round < 60; $round++) {
            Failure::unless($pool->fetch('current/index.php') === $page, 'a page is wrong');
        }
        $pool->tusk->expectStatus(
            fn(array $status): bool => $status['limits']['cache_size'] && $status['reclaims'] === 0
                && $status['code_bytes'] + $status['metadata_bytes'] > 0.85 * $status['cache_size'],
            'it is not full to the brim, or starts afresh for nothing',
        );
        $pool->tusk->expectRunsCompiled('current/index.php');
    }
}
