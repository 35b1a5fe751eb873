<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Requests a second from wrk, through nginx and PHP-FPM. */
final class Throughput
{
    public const PACKAGES = ['nginx', 'wrk', 'php-fpm'];
    private const SECONDS_A_ROUND = 3;

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> figures by their names */
    public function take(Workload $workload, string $version): array
    {
        $app = new Application($workload, $this->options);
        $warmup = $this->options->warmup ?? (int) ceil(WarmUp::REQUESTS / count($app->specification['requests']));
        [$servers, $rates] = [[], []];
        try {
            foreach (Contender::lineUp($version, $this->options) as $contender) {
                $servers[$contender->label] = $server = new WebServer($contender, $app, $this->options->limits());
                $contender->checkEngine($server->engine());
                $server->visitAllPages($warmup);
            }
            for ($round = 0; $round < $this->options->rounds; $round++) {
                foreach ($round % 2 ? array_reverse($servers) : $servers as $label => $server) {
                    $rates[$label][] = $server->requestsPerSecond(self::SECONDS_A_ROUND);
                }
            }
            if (count(array_unique(array_map(fn(WebServer $each): string => $each->visitAllPages(1), $servers))) > 1) {
                throw new \RuntimeException('the servers give different pages');
            }
        } finally {
            array_walk($servers, fn(WebServer $server) => $server->stop());
            $app->stop();
        }

        $figures = [];
        foreach ($rates as $label => $own) {
            $figures["$label: requests a second"] = Measurement::median($own);
            if ($label !== Contender::INTERPRETER) {
                $ratios = array_map(fdiv(...), $own, $rates[Contender::INTERPRETER]);
                $figures["$label/interp"] = Measurement::median($ratios);
            }
        }
        return $figures;
    }
}
