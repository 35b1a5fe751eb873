<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Processes come and go, and share one cache. */
final class WorkerScenarios implements Scenarios
{
    public function scenarios(string $version): iterable
    {
        yield 'pages stay right through a cold start and new workers' => $this->coldStart(...);
        yield 'a fresh worker runs what others compiled' => $this->freshWorkers(...);
        yield 'the holder of the lease hangs and is killed' => $this->holderIsKilled(...);
        yield 'pcntl_fork with opcache' => fn(Pool $pool) => $this->fork($pool, 'opcache.enable_cli=1');
        yield 'pcntl_fork without opcache' => fn(Pool $pool) => $this->fork($pool, 'opcache.enable_cli=0');
        yield 'no page is writable and executable' => $this->pagesAreProtected(...);
    }

    private function coldStart(Pool $pool): void
    {
        $pool->site->addFixture('shop');
        $pool->start(workers: 16, maxRequests: 50);
        $expected = $pool->expect('index.php', '"Book"');
        $firstWorkers = $pool->server->workers();
        $pool->tusk?->load(20, 2000, function (int $number) use ($pool, $firstWorkers): string {
            $number === 20 && $pool->kill($firstWorkers[0]);
            return 'index.php';
        }, fn(string $address, string $page): bool => $page === $expected, losses: 1);
        Failure::unless(!$pool->tusk || array_diff($pool->server->workers(), $firstWorkers), 'no worker is new');
        $pool->tusk?->warm('index.php', 'report', anew: false);
    }

    private function freshWorkers(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $pool->site->write('admin/probe.php', '<?php require "../index.php"; echo " ", Tusk\status()["entries"];');
        $pool->start(['tusk.retranslate_after=0'], maxRequests: 1);
        $pool->expect('index.php', 'sum 10000');
        if ($pool->tusk !== null) {
            for ($round = 0; $round < 60; $round++) {
                $pool->fetch('index.php');
            }
            $before = $pool->tusk->status()['translations'];
            $page = $pool->fetch('admin/probe.php');
            Failure::unless((bool) preg_match('/^sum 10000 [1-9]/', $page), "a fresh worker interprets: $page");
            $pool->tusk->expectStatus(fn(array $now): bool => $now['translations'] === $before, 'it compiles anew');
        }
    }

    private function holderIsKilled(Pool $pool): void
    {
        $pool->site->addFixture('callee');
        $pool->site->write('victim.php', '<?php echo getmypid(), " waiting"; flush(); require "index.php";');
        $pool->start(workers: 3);
        $victim = null;
        if ($pool->tusk !== null) {
            // The first translation is logged under the lease, and nobody reads this pipe.
            unlink($pool->site->path('tusk.log'));
            posix_mkfifo($pool->site->path('tusk.log'), 0600);
            $pipe = fopen($pool->site->path('tusk.log'), 'r+');
            stream_set_blocking($pipe, false);
            while (fwrite($pipe, str_repeat('x', 4096)) > 0) {
                continue;
            }
            $victim = $pool->hold('victim.php');
            Failure::unlessEventually(fn(): bool => $pool->tusk->status()['translations']['profile'] > 0, 'no lease');
            unlink($pool->site->path('tusk.log'));
        }
        for ($round = 0; $round < 50; $round++) {
            $pool->expect('index.php', 'sum 10000');
        }
        $pool->tusk?->expectStatus(fn(array $status): bool => $status['code_bytes'] === 0, 'two hold the lease');
        $victim && $pool->kill((int) $victim->response(0)->body);
        $pool->tusk?->warm('index.php', 'loop');
    }

    private function fork(Pool $pool, string $setting): void
    {
        $pool->site->addFixture('fork');
        $output = $pool->runScript('main.php', [$setting]);
        Failure::unless(substr_count($output, "status 0\n") === 4, $output);
        $pool->tusk?->expectCompiled('after');
        $pool->tusk?->expectCompiled('own');
    }

    private function pagesAreProtected(Pool $pool): void
    {
        $pool->site->addFixture('shop');
        $pool->site->write('uncached.php', '<?php eval(\'function own() { for ($i = 0; $i < 999; $i++); } own();\');');
        $pool->start(['pcre.jit=0'], environment: ['LD_PRELOAD' => $pool->site->compile('page_guard')]);
        $pool->expect('index.php', '"Book"');
        $pool->tusk?->warm('index.php', 'report');
        $pool->tusk?->warm('uncached.php', 'own');
        $maps = file_get_contents("/proc/{$pool->server->workers()[0]}/maps");
        Failure::unless(str_contains($maps, 'page_guard.so') && !preg_match('/^\S+ .wx/m', $maps), $maps);
    }
}
