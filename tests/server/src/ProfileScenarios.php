<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** Saving a profile, and starting from one. */
final class ProfileScenarios implements Scenarios
{
    /** With these, only a saved profile gets anything compiled. */
    private const NEVER_HOT = ['tusk.threshold=1000000', 'tusk.optimize_threshold=1000000'];

    public function scenarios(string $version): iterable
    {
        yield 'a canary warms a server in another directory' => $this->moves(...);
        yield 'a changed function is dropped' => $this->changedFunction(...);
        yield 'with preloading' => $this->preloading(...);
        yield 'on the command line, without opcache' => $this->commandLine(...);
        yield 'a file of format version 1' => $this->versionOne(...);
        yield 'a file that cannot be used' => $this->unusable(...);
        yield 'a profile of other types is outgrown' => $this->outgrown(...);
        yield 'a scrambled profile changes no result' => $this->scrambled(...);
        yield 'a profile cannot be saved' => $this->refusals(...);
        yield 'tusk profile show and merge' => $this->commands(...);
    }

    /** Returns the setting that loads the profile. */
    private function save(Pool $pool, string $name = 'saved'): string
    {
        $answer = $pool->tusk === null ? 'saved' : $pool->fetch("admin/save.php?to=$name");
        Failure::unless($answer === 'saved', $answer);
        $pool->tusk?->forgetLog();
        return "tusk.profile={$pool->site->path($name)}";
    }

    private function saveShop(Pool $pool, string $directory): string
    {
        $pool->site->addFixture('shop', $directory);
        $pool->start();
        $pool->tusk?->warm("$directory/index.php", '{main}');
        $pool->tusk?->warm("$directory/index.php", 'report', anew: false);
        return $this->save($pool);
    }

    private function visitShop(Pool $pool, string $directory): void
    {
        for ($round = 0; $round < 5; $round++) {
            $pool->expect("$directory/index.php", '"Book"');
        }
    }

    private function moves(Pool $pool): void
    {
        $profile = $this->saveShop($pool, 'canary');
        $pool->site->addFixture('shop', 'srv/release 2');
        $pool->start([$profile, ...self::NEVER_HOT], workers: 2);
        for ($start = 0; $start < 2; $start++) {
            $this->visitShop($pool, 'srv/release 2');
            $pool->tusk?->expectCompiled('report');
            $pool->tusk?->expectStatus(
                fn(array $status): bool => $status['translations']['profile'] === 0 && $status['inlined_calls'] > 0
                    && $status['saved_profile']['error'] === null
                    && $status['saved_profile']['used'] > 5 * ($start + 1),
                'the profile is not used',
            );
            $pool->tusk?->restartOpcache();
            $pool->tusk?->forgetLog();
        }
    }

    private function changedFunction(Pool $pool): void
    {
        $profile = $this->saveShop($pool, 'shop');
        $pool->site->edit('shop/report.php', '$i % 3', '$i % 4');
        $pool->site->edit('shop/report.php', "<?php\n", "<?php\n\n// All lines move down.\n");
        $pool->start([$profile, ...self::NEVER_HOT]);
        $this->visitShop($pool, 'shop');
        $pool->tusk?->expectCompiled('report');
        Failure::unless(!$pool->tusk?->translationsOf('items'), 'the changed function is compiled from the profile');
    }

    private function preloading(Pool $pool): void
    {
        $pool->site->addFixture('preload');
        $preload = "opcache.preload={$pool->site->path('preload.php')}";
        $pool->start([$preload]);
        $pool->tusk?->warm('index.php?file=custom.php', 'serve');
        $pool->start([$preload, $this->save($pool), ...self::NEVER_HOT]);
        for ($start = 0; $start < 2; $start++) {
            for ($round = 0; $round < 5; $round++) {
                $pool->expect('index.php?file=custom.php', 'sum');
            }
            $pool->tusk?->expectCompiled('serve');
            $pool->tusk?->restartOpcache();
            $pool->tusk?->forgetLog();
        }
    }

    private function commandLine(Pool $pool): void
    {
        $pool->site->addFixture('sample');
        $path = $pool->site->path('saved');
        $pool->runScript('main.php', ['opcache.enable_cli=0'], [$path]);
        $pool->tusk?->forgetLog();
        $pool->runScript('main.php', ['opcache.enable_cli=0', "tusk.profile=$path", ...self::NEVER_HOT]);
        $pool->tusk?->expectCompiled('total');
    }

    /** The first release ran on 8.2 and 8.5, whose samples differ only in the version that they name. */
    private static function sample(Pool $pool): string
    {
        $version = Builds::version($pool->version);
        return $pool->site->read("version-1.php-$version.profile")
            ?: str_replace('php 8.2', "php $version", $pool->site->read('version-1.php-8.2.profile'));
    }

    /** The samples were saved by the first release, and every later one must be able to start from them. */
    private function versionOne(Pool $pool): void
    {
        $pool->site->addFixture('sample');
        $sample = self::sample($pool);
        foreach ([$sample, "\u{feff}" . str_replace("\n", " \r\n\r\n", $sample)] as $text) {
            $pool->site->write('saved', $text);
            $pool->tusk?->forgetLog();
            $pool->runScript('main.php', ["tusk.profile={$pool->site->path('saved')}", ...self::NEVER_HOT]);
            $pool->tusk?->expectCompiled('total');
        }
    }

    private function unusable(Pool $pool): void
    {
        $pool->site->addFixture('sample');
        $sample = self::sample($pool);
        $files = [
            'it is empty' => '',
            'it is truncated' => substr($sample, 0, intdiv(strlen($sample), 2)),
            'it is not a Tusk profile' => "\x7fELF\2\1\1\0\0\0",
            'it has format version 2' => str_replace('tusk-profile 1', 'tusk-profile 2', $sample),
            'it was saved by PHP 7.4' => str_replace('php ' . Builds::version($pool->version), 'php 7.4', $sample),
            'it is damaged: on line' => preg_replace('/^op \d+/m', 'op -1', $sample),
            'it is larger than the limit' => $sample,
        ];
        array_walk($files, fn(string $text, string $cause) => $pool->site->write("bad/$cause", $text));
        ftruncate(fopen($pool->site->path('bad/it is larger than the limit'), 'r+'), 1 << 30);
        mkdir($pool->site->path('bad/it is not a regular file'));
        foreach ([...array_keys($files), 'it is not a regular file', 'No such file'] as $cause) {
            $pool->tusk?->forgetLog();
            $pool->runScript('main.php', ["tusk.profile=\"{$pool->site->path("bad/$cause")}\""]);
            $pool->tusk?->expectWarning("Tusk ignores the profile .*/$cause: $cause");
            $pool->tusk?->expectCompiled('total');
        }
        $pool->start(["tusk.profile=\"{$pool->site->path('bad/it is empty')}\""]);
        $pool->tusk?->expectStatus(fn(array $now): bool => $now['saved_profile']['error'] === 'it is empty', 'silent');
    }

    private function outgrown(Pool $pool): void
    {
        $pool->site->addFixture('twins');
        $pool->start();
        $pool->tusk?->warm('index.php?store=a&child', 'work');
        $pool->start([$this->save($pool)]);
        for ($round = 0; $round < 150; $round++) {
            $pool->expect('index.php?store=b', 'sum');
        }
        $exits = $pool->tusk?->status()['exits'];
        $pool->tusk?->expectRunsCompiled('index.php?store=b');
        $pool->tusk?->expectStatus(
            fn(array $status): bool => $status['saved_profile']['used'] > 0 && $status['exits'] <= $exits + 5,
            'compiled code is still left in each iteration',
        );
    }

    private function scrambled(Pool $pool): void
    {
        $pool->site->addFixture('sample');
        foreach (['opcache.enable_cli=1', 'opcache.enable_cli=0'] as $opcache) {
            $pool->runScript('main.php', [$opcache], [$pool->site->path('saved')]);
            $pool->tusk?->forgetLog();
            for ($seed = 1; $seed <= 10; $seed++) {
                $pool->site->write('wrong', (new Scrambler($seed))->scramble($pool->site->read('saved')));
                $pool->runScript('main.php', [$opcache, "tusk.profile={$pool->site->path('wrong')}"]);
            }
            $pool->tusk?->expectCompiled('total');
            Failure::unless(!str_contains($pool->site->read('php.log'), 'Tusk'), $pool->site->read('php.log'));
        }
    }

    private function refusals(Pool $pool): void
    {
        $cases = [
            ['missing/saved', 'No such file', []],
            ['admin', 'it is not a regular file', []],
            ['a%00b', 'ValueError', []],
            ['saved', 'open_basedir', ["open_basedir={$pool->site->path('admin')}"]],
            ['saved', 'tusk.enable is 0', ['tusk.enable=0']],
        ];
        foreach ($pool->tusk === null ? [] : $cases as [$name, $cause, $settings]) {
            $pool->start($settings);
            $answer = $pool->fetch("admin/save.php?to=$name");
            Failure::unless(str_contains($answer, $cause), "saving to $name gives: $answer");
        }
        Failure::unless(glob($pool->site->path('{saved*,admin.*}'), GLOB_BRACE) === [], 'a file is left behind');
    }

    private function commands(Pool $pool): void
    {
        $this->saveShop($pool, 'shop');
        $pool->site->addFixture('sample');
        $pool->site->write('sample', self::sample($pool));
        $pool->site->write('foreign', "tusk-profile 1 php 7.4\nend\n");
        $tusk = function (string $arguments, int $status, string $pattern) use ($pool): void {
            $command = [Paths::build() . '/tusk', 'profile', ...explode(' ', $arguments)];
            $process = new Process($command, streams: Process::CAPTURED, directory: $pool->site->directory);
            $actual = $process->wait();
            $output = rtrim($process->output() . $process->errors());
            Failure::unless($actual === $status && preg_match($pattern, $output), "$arguments: $actual, $output");
        };
        if ($pool->tusk !== null) {
            $tusk('merge saved sample -o both', 0, '/^$/');
            $tusk('show --top 100 both', 0, '/^PHP [\d.]+: \d+ functions(?=.* report$)(?=.* total$)/ms');
            $tusk('merge -o none saved foreign', 2, '/cannot merge foreign: it was saved by PHP 7.4/');
            $tusk('merge saved', 2, '/usage/');
            $tusk('show main.php', 2, '/cannot read main.php: it is not a Tusk profile/');
        }
        $pool->start(["tusk.profile={$pool->site->path('both')}", ...self::NEVER_HOT]);
        $this->visitShop($pool, 'shop');
        $pool->tusk?->expectCompiled('report');
    }
}
