<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;

/** An extension that hooks the engine sees the same with Tusk as without. */
final class HookScenarios implements Scenarios
{
    private const ROUNDS = 10;

    public function scenarios(string $version): iterable
    {
        yield 'zend_execute_internal' => fn(Pool $pool) => $this->staysOn($pool, 'built-ins', 'resume/0:12 ');
        foreach (['handlers', 'handlers of each request'] as $mode) {
            yield "built-ins with other $mode" => fn(Pool $pool) => $this->staysOn($pool, $mode, 'array_merge/2:13 ');
        }
        yield "an opcode's handler" => $this->leavesFunctionAlone(...);
        yield 'zend_execute_ex' => fn(Pool $pool) => $this->staysOff($pool, 'functions', 'runs each function');
        // Threads that start later get the hook for exceptions, and the first one does not.
        if (!Builds::isThreadSafe($version)) {
            yield 'the handler of exceptions' => fn(Pool $pool) => $this->staysOff($pool, 'exceptions', 'handles');
        }
        yield 'hooks for one request' => $this->standsAsideForRequest(...);
    }

    private function start(Pool $pool, string $mode): void
    {
        $pool->site->addFixture('meddled');
        $library = $pool->site->compileExtension('meddler', $pool->version);
        $pool->start(["extension=$library"], environment: ['MEDDLER' => $mode]);
    }

    private function staysOn(Pool $pool, string $mode, string $seen): void
    {
        $this->start($pool, $mode);
        $pool->tusk?->warm('index.php', 'work');
        for ($round = 0; $round < self::ROUNDS; $round++) {
            $pool->expect('index.php', $seen);
        }
        $pool->tusk?->expectRunsCompiled('index.php');
    }

    private function leavesFunctionAlone(Pool $pool): void
    {
        $this->staysOn($pool, 'opcode', 'scramble/1:12 ');
        $cause = 'meddler keeps in the interpreter each function that contains ZEND_BW_XOR; unload meddler';
        $pool->tusk?->expectWarning("Tusk is restricted: .*$cause");
        $pool->tusk?->expectStatus(fn(array $status): bool => str_contains($status['restriction'], $cause), 'no cause');
    }

    private function staysOff(Pool $pool, string $mode, string $deed): void
    {
        $this->start($pool, $mode);
        $pool->expect('index.php', 'sum');
        $pool->tusk?->expectOff("the extension meddler $deed");
    }

    private function standsAsideForRequest(Pool $pool): void
    {
        $this->staysOn($pool, 'on demand', 'sum');
        foreach (['functions' => '__call/2:12 ', 'built-ins' => 'resume/0:12 '] as $hook => $seen) {
            for ($round = 0; $round < self::ROUNDS; $round++) {
                $pool->expect("index.php?$hook", $seen);
            }
            $pool->tusk?->expectInterpreted("index.php?$hook");
            $pool->tusk?->expectRunsCompiled('index.php');
        }
        $pool->tusk?->expectWarning('Tusk is off in a request: the extension meddler runs each function');
        $pool->tusk?->expectWarning('in a request: the extension meddler has changed zend_execute_internal');
        Failure::unless(!$pool->tusk || str_contains($pool->site->read('reason'), 'unload meddler'), 'no reason');
    }
}
