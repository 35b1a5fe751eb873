<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

/** How the cost of compiling one function grows with its size. */
final class Scaling
{
    /** Shapes and sizes. The largest are just within tusk.max_function_size. */
    private const FUNCTIONS = [
        ['mixed', 1000], ['mixed', 10000], ['ifs', 19000], ['switch', 19000], ['locals', 19000], ['calls', 19000],
        ['loops', 19000], ['nested', 19000], ['tries', 19000],
    ];

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> */
    public function take(string $version): array
    {
        $tusk = Contender::tusk(Contender::TUSK, $version, 'tusk.threshold=1', 'tusk.optimize_threshold=8');
        $php = $tusk->command('php');
        $figures = [];
        foreach (self::FUNCTIONS as [$shape, $size]) {
            $command = [...$php, dirname(__DIR__) . '/workloads/support/large_function.php', (string) $size, $shape];
            $runs = array_map(fn(): array => $this->run($command), range(1, $this->options->rounds));
            foreach (array_keys($runs[0]) as $name) {
                $figures["$shape, $size oplines: $name"] = Measurement::median(array_column($runs, $name));
            }
        }
        return $figures;
    }

    /**
     * @param list<string> $command
     * @return array<string, float>
     */
    private function run(array $command): array
    {
        return json_decode(Process::outputOf($command, $this->options->limits()), true);
    }
}
