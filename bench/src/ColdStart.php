<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** A new pool under load: when it has used no more CPU time than the interpreter's, and how long its visitors wait. */
final class ColdStart
{
    public const PACKAGES = ['php-fpm'];
    private const REQUESTS = 1000;
    private const REQUESTS_A_TURN = 25;
    private const NEVER = 9999;
    private const MILESTONES = [50, 150, 500, 1000];

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> figures by their names */
    public function take(Workload $workload, string $version): array
    {
        $app = new Application($workload, $this->options);
        try {
            // The application fills its own caches, which would otherwise count against the first pool.
            $this->play($app, [Contender::interpreter($version)], self::REQUESTS_A_TURN);
            $contenders = Contender::lineUp($version, $this->options);
            $runs = array_map(
                fn(): array => self::compare($this->play($app, $contenders, self::REQUESTS)),
                range(1, $this->options->rounds),
            );
        } finally {
            $app->stop();
        }
        $median = fn(string $name): float => Measurement::median(array_column($runs, $name));
        return array_combine(array_keys($runs[0]), array_map($median, array_keys($runs[0])));
    }

    /**
     * @param list<Contender> $contenders
     * @return array<string, array{cpu: array<int, float>, latencies: list<float>}> CPU time by the requests so far
     */
    private function play(Application $app, array $contenders, int $requests): array
    {
        $uris = array_keys($app->specification['requests']);
        [$pools, $records] = [[], []];
        try {
            foreach ($contenders as $contender) {
                $pools[$contender->label] = $pool = new Pool($contender, $app, $this->options->limits());
                $contender->checkEngine($pool->engine());
                $records[$contender->label] = ['cpu' => [], 'latencies' => []];
            }
            foreach (array_chunk(range(1, $requests), self::REQUESTS_A_TURN) as $turn => $numbers) {
                $batch = array_map(fn(int $number): string => $uris[$number % count($uris)], $numbers);
                foreach ($turn % 2 ? array_reverse($pools) : $pools as $label => $pool) {
                    array_push($records[$label]['latencies'], ...$pool->serve($batch));
                }
                usleep(20_000);
                foreach ($pools as $label => $pool) {
                    $records[$label]['cpu'][end($numbers)] = $pool->cpuMilliseconds();
                }
            }
        } finally {
            array_walk($pools, fn(Pool $pool) => $pool->stop());
        }
        return $records;
    }

    /**
     * @param array<string, array{cpu: array<int, float>, latencies: list<float>}> $records
     * @return array<string, float>
     */
    private static function compare(array $records): array
    {
        $plain = array_shift($records);
        $figures = ['interpreter: CPU ms a request' => $plain['cpu'][self::REQUESTS] / self::REQUESTS];
        foreach ($records as $label => ['cpu' => $cpu, 'latencies' => $latencies]) {
            $behind = array_filter(array_keys($cpu), fn(int $served): bool => $cpu[$served] > $plain['cpu'][$served]);
            $even = array_diff(array_keys($cpu), $behind);
            $figures["$label: first even after requests"] = min([self::NEVER, ...$even]);
            $figures["$label: last behind after requests"] = max([0, ...$behind]);
            foreach (self::MILESTONES as $served) {
                $figures["$label: CPU of the first $served, of interpreter's"] = $cpu[$served] / $plain['cpu'][$served];
            }
            $figures["$label: 99th percentile, of interpreter's"]
                = self::percentile99($latencies) / self::percentile99($plain['latencies']);
        }
        return $figures;
    }

    /** @param list<float> $values */
    private static function percentile99(array $values): float
    {
        sort($values);
        return $values[(int) ceil(0.99 * count($values)) - 1];
    }
}
