<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** What Tusk compiles at the default settings, and what it leaves alone. */
final class PacingTests
{
    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'lukewarm functions are not all compiled, also after a sleep' => $this->sparesLukewarm(...);
        yield 'a region learns forty phases' => $this->learnsPhases(...);
        yield 'a callee that gets hot after its caller is inlined in the end' => $this->inlinesLate(...);
        yield 'a translation that only exits is given up' => $this->givesUp(...);
        yield 'a function catches its own exception without an exit' => $this->catchesInPlace(...);
        yield 'a script that comes back keeps its code' => $this->keepsScript(...);
        yield 'scripts that are all different leave nothing behind' => $this->forgetsScripts(...);
    }

    /** @return array{Outcome, array<string, mixed>, \Closure(string): int} and how a figure grew in the last part */
    private function play(string $work): array
    {
        $outcome = $this->php->withTusk()->run(__DIR__ . '/../fixtures/paced.php', $work);
        ['before' => $before, 'status' => $status] = $outcome->report();
        $outcome->expect($status['entries'] > 0, 'no compiled code ran');
        return [$outcome, $status, fn(string $key): int => $status[$key] - $before[$key]];
    }

    private function sparesLukewarm(): void
    {
        [$outcome, $status] = $this->play('lukewarm');
        $profiled = $status['translations']['profile'];
        $outcome->expect($profiled > 1 && $profiled < 1500, "$profiled of 2,000 functions were profiled");
    }

    private function learnsPhases(): void
    {
        [$outcome, $status, $growth] = $this->play('phases');
        $outcome->expect($status['translations']['optimized'] > 12, 'there are only a few versions');
        $outcome->expect($status['failed_guards'] > 0, 'no failed guard is counted');
        $outcome->expect($growth('failed_guards') < 1000, "{$growth('failed_guards')} guards still fail");
    }

    private function inlinesLate(): void
    {
        [$outcome, $status] = $this->play('late');
        $outcome->expect($status['inlined_calls'] > 0, 'nothing was inlined');
        $outcome->expect($status['failed_guards'] < 20_000, "{$status['failed_guards']} guards have failed");
    }

    private function givesUp(): void
    {
        [$outcome, $status, $growth] = $this->play('storm');
        $outcome->expect($status['abandoned_translations'] > 0, 'nothing was given up');
        $outcome->expect($status['exits'] > 10 * $status['failed_guards'], 'planned exits count as failed guards');
        $outcome->expect($growth('exits') < 100, "there are {$growth('exits')} more exits");
    }

    private function catchesInPlace(): void
    {
        [$outcome, $status] = $this->play('catching');
        $outcome->expect($status['exits'] < 100, "there are {$status['exits']} exits");
    }

    private function keepsScript(): void
    {
        [$outcome, $status] = $this->play('template');
        $outcome->expect($status['translations']['optimized'] < 10, 'each copy is compiled');
        $outcome->expect($status['entries'] > 2000, 'most copies are interpreted');
    }

    private function forgetsScripts(): void
    {
        [$outcome, , $growth] = $this->play('distinct');
        $outcome->expect($growth('metadata_bytes') < 20_000, "metadata has grown by {$growth('metadata_bytes')}");
    }
}
