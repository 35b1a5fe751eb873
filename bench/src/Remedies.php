<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

/** Times small programs under Tusk, before and after the change that `tusk explain` suggests for each. */
final class Remedies
{
    private const WORKLOADS = __DIR__ . '/../workloads';

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $figures = [];
        $php = Contender::tusk(Contender::TUSK, $version)->command('php');
        foreach (glob(self::WORKLOADS . '/remedies/*.php') as $program) {
            $name = basename($program, '.php');
            $times = $results = [];
            for ($round = 0; $round < $this->options->rounds; $round++) {
                foreach (['before', 'after'] as $form) {
                    $start = Process::cpuSecondsOfEnded();
                    $results[] = Process::outputOf([...$php, self::WORKLOADS . '/support/remedy.php', $program, $form]);
                    $times[$form][] = 1e3 * (Process::cpuSecondsOfEnded() - $start);
                }
            }
            if (count(array_unique($results)) > 1) {
                throw new \RuntimeException("the remedy changes the result of $name");
            }
            $figures["$name: CPU milliseconds before"] = Measurement::median($times['before']);
            $figures["$name: speed-up"] = Measurement::median(array_map(fdiv(...), $times['before'], $times['after']));
        }
        return $figures;
    }
}
