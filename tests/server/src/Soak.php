<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

/** Four workers under load, with deployments, resets and killed workers along the way. */
final class Soak implements Scenarios
{
    public const SHORT = 6000;
    private const SIZES = [0, 5, 30, 31, 64];
    private const REQUESTS_BETWEEN_EVENTS = 250;
    private const EVENTS = ['deploy', 'kill', 'invalidate', 'deploy', 'kill', 'reset'];
    private const GROWN = [[], ['Item'], ['Tagged'], ['Item', 'Tagged']];

    public function __construct(private readonly int $requests)
    {
    }

    public function scenarios(string $version): iterable
    {
        yield "$this->requests requests" => $this->soak(...);
    }

    private function soak(Pool $pool): void
    {
        $pool->site->addFixture('control');
        $pool->start(workers: 4);
        $pages = [];
        foreach (array_keys(self::GROWN) as $release) {
            $this->deploy($pool->site, $release);
            foreach (self::SIZES as $size) {
                $pages[$release][$size] = $pool->get("current/index.php?size=$size");
            }
        }
        if ($pool->tusk !== null) {
            $this->keepBusy($pool, $pages);
        }
    }

    /** @param list<array<int, string>> $pages by kind of release, and size */
    private function keepBusy(Pool $pool, array $pages): void
    {
        [$release, $samples, $kills] = [array_key_last(self::GROWN), [], 0];
        $survivor = $pool->server->workers()[0];
        $next = function (int $number) use ($pool, $survivor, &$release, &$samples, &$kills): string {
            if ($number % self::REQUESTS_BETWEEN_EVENTS === self::REQUESTS_BETWEEN_EVENTS - 1) {
                $samples[] = MemorySample::take($pool);
                $event = self::EVENTS[(count($samples) - 1) % count(self::EVENTS)];
                match ($event) {
                    'deploy' => $this->deploy($pool->site, ++$release),
                    'kill' => $kills += $this->killBusyWorker($pool, $survivor),
                    'invalidate' => $pool->fetch("control.php?invalidate=release$release/Book.php"),
                    'reset' => $pool->fetch('control.php?reset'),
                };
            }
            return 'current/index.php?size=' . self::SIZES[$number % count(self::SIZES)] . "&release=$release";
        };
        // A request may still be waiting for a worker when the next release goes out.
        $isRight = function (string $address, string $page) use ($pages, &$release): bool {
            parse_str(explode('?', $address)[1], $query);
            $releases = range((int) $query['release'], $release);
            $pageOf = fn(int $each): string => $pages[$each % count($pages)][$query['size']];
            return in_array($page, array_map($pageOf, $releases), true);
        };
        $pool->tusk->load(8, $this->requests, $next, $isRight);
        $memory = MemorySample::expectLevel($samples);
        $pool->tusk->warm('current/index.php', 'report', anew: false);
        $status = $pool->tusk->status();
        Failure::unless($status['restarts'] > 0 && $status['failed_translations'] === 0, json_encode($status));
        if ($this->requests > self::SHORT) {
            echo "$this->requests requests, $release releases, {$status['restarts']} restarts, $kills workers killed, ",
                "{$status['translations']['optimized']} translations; $memory\n";
        }
    }

    /** @return int how many were killed: the survivor lives through the whole test, so that a leak in it would show */
    private function killBusyWorker(Pool $pool, int $survivor): int
    {
        $exchange = $pool->hold('busy.php');
        $worker = (int) $exchange->response(0)->body;
        $worker === $survivor ? $pool->site->write('go', '') : $pool->kill($worker);
        Failure::unless($pool->await($exchange)->complete === ($worker === $survivor), 'the wrong request is cut off');
        return $worker === $survivor ? 0 : 1;
    }

    private function deploy(Site $site, int $release): void
    {
        $site->addFixture('shop', "release$release");
        foreach (self::GROWN[$release % count(self::GROWN)] as $class) {
            $site->copy("release$release/$class.grown.php", "release$release/$class.php");
        }
        $site->link('current', "release$release");
    }
}
