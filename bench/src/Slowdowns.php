<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** The programs of ../shared/slowdowns, on which JITs tend to lose: Tusk's CPU time over the interpreter's. */
final class Slowdowns
{
    public const PACKAGES = ['python3'];

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $report = Process::outputOf([
            Paths::root() . '/../shared/slowdowns/compare', Contender::buildDirectory($version),
            "--rounds={$this->options->rounds}", '--limit=inf',
        ], $this->options->limits());
        preg_match_all('/^ *(\d+\.\d+) .*?(\w+\.php.*)$/m', $report, $lines) || throw new RuntimeException($report);
        return array_combine($lines[2], array_map(floatval(...), $lines[1]));
    }
}
