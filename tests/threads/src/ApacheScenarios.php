<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;

final class ApacheScenarios implements Scenarios
{
    public function scenarios(): iterable
    {
        yield 'apache/cold start with the defaults' => fn(Stage $stage) => Steps::coldStart($stage, new Apache(), []);
        yield 'apache/cold start of two processes'
            => fn(Stage $stage) => Steps::coldStart($stage, new Apache(children: 2), Stage::QUICK);
        yield 'apache/resets and deployments' => fn(Stage $stage) => Steps::changes($stage, new Apache());
        yield 'apache/limits hit one thread' => fn(Stage $stage) => Steps::runaways($stage, new Apache());
        yield 'apache/fibers and recursion on small stacks'
            => fn(Stage $stage) => Steps::smallStacks($stage, new Apache(directives: 'ThreadStackSize 262144'));
        yield 'apache/graceful reloads' => $this->reloads(...);
        yield 'apache/a directory switches Tusk off' => $this->directories(...);
    }

    private function reloads(Stage $stage): void
    {
        Steps::reloads($stage, new Apache());
        $stage->site->write('php.ini', $stage->site->read('php.ini') . "tusk.enable=0\n");
        $earlier = array_slice($stage->server->processes(), 1);
        $stage->server->reload();
        Failure::unlessEventually(
            fn(): bool => array_intersect($earlier, $stage->server->processes()) === [],
            'the earlier children stay',
        );
        $stage->load(100);
        $stage->expectInterpreted();
    }

    /** Both directories have the same files, and every thread serves both. */
    private function directories(Stage $stage): void
    {
        $stage->site->link('off', '.');
        $section = "<Directory {$stage->site->path('off')}>\nphp_admin_value tusk.enable 0\n</Directory>";
        $stage->start(new Apache(directives: $section));
        $stage->load(600, [5 => fn() => $stage->expectRightPage('off/')]);
        $stage->expectInterpreted('off/');
        $stage->expectStatus(fn(array $now): bool => !$now['enabled'], 'it is on in that directory', 'off/');
        $stage->expectStatus(fn(array $now): bool => $now['enabled'], 'it is off elsewhere');
        $stage->expectCompiled();
    }
}
