<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** The CPU time that a new server loses against a warm one, without a saved profile and with one. */
final class WarmUp
{
    // Enough to get through retranslate-all.
    public const REQUESTS = 1300;

    public function __construct(private readonly Options $options)
    {
    }

    /** @return array<string, float> figures by their names */
    public function take(Workload $workload, string $version): array
    {
        $app = new Application($workload, $this->options);
        $iterations = $this->options->warmup ?? $app->iterationsFor(self::REQUESTS);
        $profile = "$app->instance/$version.profile";
        $start = fn(string $label, string ...$settings): Runner
            => Contender::tusk($label, $version, ...$settings)->start($workload, $app, $this->options);
        $runners = [];
        try {
            $runners['warm'] = $start('warm');
            for ($round = 0; $round < $iterations; $round++) {
                $runners['warm']->iterate();
            }
            $runners['warm']->saveProfile($profile);
            $runners['cold'] = $start('cold');
            $runners['saved'] = $start('saved', "tusk.profile=$profile");
            if ($this->options->baseline !== null) {
                $earlier = Contender::baseline($version, $this->options->baseline);
                $runners[$earlier->label] = $earlier->start($workload, $app, $this->options);
            }
            $before = array_map(fn(ApplicationRunner $runner): array => $runner->status(), $runners);
            $rounds = max($this->options->rounds, intdiv($iterations, 2));
            $times = Measurement::of($workload, $runners, $iterations, $rounds);
            $after = array_map(fn(ApplicationRunner $runner): array => $runner->status(), $runners);
        } finally {
            array_walk($runners, fn(Runner $runner) => $runner->stop());
            $app->stop();
        }

        $figures = [];
        foreach (array_slice(array_keys($runners), 1) as $label) {
            // All start PHP; only one reads a profile as it does so.
            $startUp = $before[$label]['cpu'] - $before['cold']['cpu'];
            // Equal processes differ by some percent in speed, which over all iterations would swamp the loss.
            $hadItBeenWarm = $times->warmUpTotal('warm') / $times->ratio($label, 'warm');
            $figures["$label: ms lost"] = $startUp + $times->warmUpTotal($label) - $hadItBeenWarm;
            $figures["$label: wall ms spent compiling"] = 1000 * $after[$label]['tusk']['compile_seconds'];
            $figures["$label: speed at the end, of warm"] = $times->ratio($label, 'warm');
        }
        foreach (array_intersect(['cold', Contender::BASELINE], array_keys($runners)) as $label) {
            $figures["fall in the loss from $label, %"]
                = 100 * (1 - $figures['saved: ms lost'] / $figures["$label: ms lost"]);
        }
        return $figures;
    }
}
