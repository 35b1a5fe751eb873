<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** With opcache.file_cache, code is compiled whether its script has just been written or has been read. */
final class FileCacheScenarios implements Scenarios
{
    private const CROWD_ROUNDS = 25;

    public function scenarios(string $version): iterable
    {
        yield 'written, read again, and after a restart' => $this->writesAndReads(...);
        yield 'opcache.file_cache_only' => $this->withoutSharedMemory(...);
        yield 'shared memory holds only some scripts' => $this->overflows(...);
        yield 'a script that is read hides a built-in' => $this->hidesBuiltin(...);
        yield 'workers run what another is still writing' => $this->crowd(...);
        if ($version === Server::FPM_VERSION) {
            yield 'in one pool' => $this->inOnePool(...);
        }
    }

    /** @return list<string> the settings */
    private function prepare(Pool $pool): array
    {
        $pool->site->addFixture('shop');
        $pool->site->write('cache/empty', '');
        return ["opcache.file_cache={$pool->site->path('cache')}"];
    }

    private function expectWritten(Pool $pool): void
    {
        $files = glob($pool->site->path('cache/*') . $pool->site->path('report.php.bin'));
        Failure::unless(count($files) === 1, 'the file cache is not written');
    }

    private function expectCompiled(Pool $pool, string $address = 'index.php'): void
    {
        $pool->tusk?->warm($address, 'report');
        $pool->expect($address, 'Book');
        $pool->tusk?->expectRunsCompiled($address);
    }

    private function writesAndReads(Pool $pool): void
    {
        $settings = $this->prepare($pool);
        $pool->start($settings);
        $this->expectCompiled($pool);
        $this->expectWritten($pool);
        $pool->start($settings);
        $this->expectCompiled($pool);
        $pool->tusk?->restartOpcache();
        $this->expectCompiled($pool);
        $pool->site->copy('Item.grown.php', 'Item.php');
        $pool->get('index.php');
        $this->expectCompiled($pool);
    }

    private function withoutSharedMemory(Pool $pool): void
    {
        $pool->start([...$this->prepare($pool), 'opcache.file_cache_only=1']);
        for ($round = 0; $round < 3; $round++) {
            $this->expectCompiled($pool, 'index.php?size=300');
        }
        $this->expectWritten($pool);
    }

    private function overflows(Pool $pool): void
    {
        $settings = $this->prepare($pool);
        $pool->site->edit('Disc.php', '= 7;', '= 7; public function price() { return parent::price() + 1; }');
        $pool->site->write('Disc.php', $pool->site->read('Disc.php') . "return '" . str_repeat('x', 9 << 20) . "';");
        $pool->start([...$settings, 'opcache.memory_consumption=8', 'opcache.interned_strings_buffer=1']);
        $this->expectCompiled($pool, 'index.php?size=300');
        $pool->tusk?->warm('index.php?size=300', 'Disc::price');
        $pool->site->write('held.php', '<?php echo json_encode(array_map(fn($name) => '
            . 'opcache_is_script_cached(__DIR__ . "/$name.php"), ["Book", "Disc"]));');
        $pool->expect('held.php', '[true,false]');
    }

    private function hidesBuiltin(Pool $pool): void
    {
        $settings = $this->prepare($pool);
        $pool->site->write('own.php', '<?php namespace App; function abs($n) { return "own"; }');
        $pool->site->write('index.php', '<?php namespace App; function size($n) { return abs($n); } '
            . 'if (isset($_GET["require"])) require "own.php"; '
            . 'if (isset($_GET["ahead"])) opcache_compile_file(__DIR__ . "/own.php"); '
            . 'for ($i = 0; $i < 99; $i++) $size = size(-$i); echo $size;');
        $pool->start($settings);
        $pool->expect('index.php?require', 'own');
        foreach (['require', 'ahead'] as $way) {
            $pool->start($settings);
            $pool->tusk?->warm('index.php', 'App\size');
            $pool->get("index.php?$way");
            $pool->expect('index.php', '98');
        }
    }

    private function crowd(Pool $pool): void
    {
        $pool->start($this->prepare($pool), workers: 4);
        $page = $pool->expect('index.php', 'Book');
        // Writing takes longer for a large script.
        $padding = array_map(fn(int $n): string => "function pad$n(\$a) { while (\$a--); }\n", range(1, 2000));
        $source = $pool->site->read('report.php') . implode('', $padding);
        $nextAddress = function (int $number) use ($pool, $source): string {
            $number % 8 === 0 && $pool->site->write('report.php', $source);
            return 'index.php';
        };
        $pool->tusk?->load(4, 8 * self::CROWD_ROUNDS, $nextAddress, fn(string $_, string $body) => $body === $page);
        $pool->site->write('report.php', $source);
        $pool->tusk?->warm('index.php', 'report');
    }

    private function inOnePool(Pool $pool): void
    {
        [$name, $directory] = explode('=', $this->prepare($pool)[0]);
        // The second time, the pool reads its files.
        for ($round = 0; $round < 2; $round++) {
            $pool->start(pools: ['other' => "php_admin_value[$name] = $directory"]);
            $this->expectCompiled($pool, 'other:index.php');
            $pool->expect('index.php', 'Book');
            $pool->tusk?->expectRunsCompiled('index.php');
            $this->expectWritten($pool);
        }
    }
}
