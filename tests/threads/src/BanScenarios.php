<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Paths\Builds;
use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Server\Failure;

/** The command line of each PHP under the ban of systemd's MemoryDenyWriteExecute. */
final class BanScenarios implements Scenarios
{
    /** @param list<string> $versions */
    public function __construct(private readonly array $versions)
    {
    }

    public function scenarios(): iterable
    {
        foreach ($this->versions as $version) {
            foreach (['with' => 1, 'without' => 0] as $word => $opcache) {
                foreach (['a script' => 'alone', 'a script that forks' => 'fork'] as $title => $kind) {
                    yield "ban/$title, $word opcache (PHP $version)"
                        => fn(Stage $stage) => $this->compare($stage, $version, "opcache.enable_cli=$opcache", $kind);
                }
            }
        }
    }

    private function compare(Stage $stage, string $version, string $opcache, string $kind): void
    {
        $stage->site->addFixture(Application::FIXTURES . '/ban');
        $options = fn(array $settings): array => array_map(fn(string $each): string => "-d$each", $settings);
        $settings = [...Builds::opcacheWithoutIni($version), $opcache, ...Stage::SETTINGS];
        $php = [Setup::built('php', $version), '-n', ...$options($settings)];
        $script = [$stage->site->path('main.php'), $kind];
        $limits = new Limits(Failure::PATIENCE_SECONDS);
        $expected = Process::outputOf([...$php, ...$script], $limits);
        if ($stage->setup->hasTusk) {
            $tusk = ['zend_extension=' . Setup::built('tusk.so', $version), ...Stage::QUICK];
            $script = [...$options($tusk), ...$script, 'prove'];
        }
        $actual = Process::outputOf(["{$stage->setup->programs}/deny_write_execute", ...$php, ...$script], $limits);
        Failure::unless($actual === $expected, "the interpreter gives\n{$expected}but under the ban there is\n$actual");
    }
}
