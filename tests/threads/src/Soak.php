<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

/** Sixteen threads from a cold start, at Tusk's defaults, with resets and deployments all along. */
final class Soak implements Scenarios
{
    /** Compiling code that lasts for one request would otherwise take most of the time. */
    private const ROUNDS_PER_PRIVATE_PAGE = 5;

    public function __construct(private readonly int $requests)
    {
    }

    public function scenarios(): iterable
    {
        yield "host/$this->requests requests" => fn(Stage $stage) => $this->soak($stage, new Host());
        yield "apache/$this->requests requests" => fn(Stage $stage) => $this->soak($stage, new Apache());
    }

    private function soak(Stage $stage, Server $server): void
    {
        $stage->start($server, []);
        $shared = array_values(array_diff(Application::PAGES, ['private']));
        $pages = [...array_merge(...array_fill(0, self::ROUNDS_PER_PRIVATE_PAGE, $shared)), 'private'];
        // The periods are prime, so that the events meet in ever new orders. A short run gets a reset too.
        $events = [
            1009 => $stage->application->edit(...),
            2503 => $stage->application->deploy(...),
            min(6007, intdiv($this->requests, 2)) => $stage->resetOpcache(...),
        ];
        $stage->load($this->requests, $events, $pages);
        $stage->expectCompiled();
        $stage->expectStatus(fn(array $now): bool => $now['restarts'] > 0, 'no restart is noticed');
        $stage->expectNoWritableCode();
    }
}
