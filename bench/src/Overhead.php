<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Limits;
use Tusk\Process\Process;

/** What Tusk costs a script that never gets hot, in instructions from the start of PHP to its end. */
final class Overhead
{
    public const PACKAGES = ['valgrind', 'php-parser'];
    private const TIMEOUT = 300;

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $figures = [];
        foreach (glob(dirname(__DIR__) . '/workloads/cold/*.php') as $script) {
            foreach (['off' => 0, 'on' => 1] as $state => $setting) {
                $arguments = ['-d', "opcache.enable_cli=$setting", $script];
                $without = self::count([...Contender::interpreter($version)->command('php'), ...$arguments]);
                $with = self::count([...Contender::tusk(Contender::TUSK, $version)->command('php'), ...$arguments]);
                $name = basename($script, '.php') . ", opcache $state";
                $figures["$name: millions without Tusk"] = $without / 1e6;
                $figures["$name: % more with it"] = 100 * ($with / $without - 1);
            }
        }
        return $figures;
    }

    /** @param list<string> $command */
    private static function count(array $command): int
    {
        $process = new Process(
            ['valgrind', '--tool=callgrind', '--callgrind-out-file=/dev/null', ...$command],
            new Limits(self::TIMEOUT),
            Process::CAPTURED,
        );
        $status = $process->wait();
        $report = $process->errors();
        $succeeded = $status === 0 && !str_contains($report, 'Tusk is off');
        return $succeeded && preg_match('/Collected : (\d+)/', $report, $count)
            ? (int) $count[1]
            : throw new \RuntimeException("callgrind says:\n$report");
    }
}
