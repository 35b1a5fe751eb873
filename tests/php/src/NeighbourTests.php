<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** Debian's pcov, Tideways, Excimer and uopz report the same with Tusk as without. */
final class NeighbourTests
{
    private const PROGRAM = __DIR__ . '/../fixtures/neighbour.php';

    private readonly Php $php;

    /** @param string $directory where their packages are unpacked */
    public function __construct(Php $php, private readonly string $directory)
    {
        $this->php = $php->with('display_errors=0', 'display_startup_errors=0', 'log_errors=1');
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        $pcov = $this->load('pcov')->with('pcov.directory=' . dirname(self::PROGRAM));
        yield 'pcov covers each line' => fn() => $this->compare($pcov, 'pcov', '"7":1', false, [
            'Tusk is off: the extension pcov runs each function itself.*; set pcov.enabled=0',
        ]);
        yield 'pcov.enabled=0' => fn() => $this->compare($pcov->with('pcov.enabled=0'), 'none', '[', true, []);

        $tideways = $this->load('tideways_xhprof');
        yield 'Tideways counts each call' => fn() => $this->compare($tideways, 'tideways', 'abs":100', true, []);

        $excimer = $this->load('excimer');
        yield 'Excimer samples inlined functions' => fn() => $this->compare($excimer, 'excimer', 'true]', true, []);

        $uopz = $this->load('uopz');
        yield 'uopz replaces results and adds methods' => fn() => $this->compare($uopz, 'uopz', ',100]', true, [
            'Tusk is restricted: the extension uopz keeps .* ZEND_NEW, .*; set uopz.disable=1',
            'Tusk is off in a request: the extension uopz has changed a declaration; set uopz.disable=1',
        ]);
        yield 'uopz.disable=1' => fn() => $this->compare($uopz->with('uopz.disable=1'), 'none', '[', true, []);
    }

    private function load(string $extension): Php
    {
        return $this->php->with('extension=' . glob("$this->directory/usr/lib/php/*/$extension.so")[0]);
    }

    /** @param list<string> $warnings a pattern for each line of the log */
    private function compare(Php $php, string $use, string $report, bool $compiles, array $warnings): void
    {
        $reference = $php->run(self::PROGRAM, $use);
        $reference->expectStatus(0);
        $reference->expect(str_contains($reference->stdout, $report), "no $report in $reference->stdout");
        foreach (Mode::cases() as $mode) {
            $outcome = $php->withTusk(...$mode->settings())->run(self::PROGRAM, $use);
            $outcome->expectSameAs($reference);
            $outcome->expect($outcome->log->enteredCompiledCode() === $compiles, $compiles ? 'it is off' : 'it is on');
            $lines = implode('', array_map(fn(string $warning): string => ".*$warning.*\n", $warnings));
            $outcome->expect((bool) preg_match("/^$lines\z/", $outcome->stderr), 'the warnings are wrong');
        }
    }
}
