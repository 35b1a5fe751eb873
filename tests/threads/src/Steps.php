<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;

/** The scenarios that both servers play. */
final class Steps
{
    /** @param list<string> $settings */
    public static function coldStart(Stage $stage, Server $server, array $settings, int $requests = 600): void
    {
        $stage->start($server, $settings);
        $stage->load($requests, [200 => $stage->expectNoWritableCode(...)]);
        $stage->expectCompiled();
        $stage->expectNoWritableCode();
    }

    public static function changes(Stage $stage, Server $server): void
    {
        $stage->start($server);
        $stage->load(1200, [
            170 => $stage->application->edit(...),
            290 => $stage->application->deploy(...),
            410 => $stage->resetOpcache(...),
        ]);
        $stage->expectCompiled();
        $stage->expectStatus(fn(array $now): bool => $now['restarts'] > 0, 'no restart is noticed');
    }

    /** Each runaway ends with its own error, while the other threads' pages stay right. */
    public static function runaways(Stage $stage, Server $server): void
    {
        $stage->start($server);
        $endings = [
            'time' => 'Maximum execution time of 1 second', 'memory' => 'Allowed memory size',
            'exit' => 'left at 1000000',
        ];
        foreach ($endings as $kind => $ending) {
            $runaway = $server->send("runaway.php?kind=$kind");
            do {
                $stage->load(100);
                [$readable, $none] = [[$runaway], null];
                $deadline ??= time() + Failure::PATIENCE_SECONDS;
            } while (!stream_select($readable, $none, $none, 0, 20_000) && time() < $deadline);
            $page = $server->receive($runaway);
            Failure::unless(str_contains($page, $ending), "the runaway's page lacks '$ending':\n$page");
        }
        $stage->load(100);
        $stage->expectCompiled();
        array_map($stage->expectTranslationOf(...), ['spin', 'hoard', 'leave']);
    }

    public static function smallStacks(Stage $stage, Server $server): void
    {
        $stage->start($server, [...Stage::QUICK, 'fiber.stack_size=256K']);
        $stage->load(96, pages: ['deep', 'flow']);
        $stage->expectCompiled();
        $stage->expectTranslationOf('depth');
    }

    public static function reloads(Stage $stage, Server $server): void
    {
        $stage->start($server);
        $stage->load(900, [300 => $server->reload(...)]);
        $stage->expectCompiled();
    }
}
