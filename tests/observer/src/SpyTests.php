<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** Each of programs/*.php, beside the spy on none, some and all of its functions. */
final class SpyTests
{
    private const PROGRAMS = __DIR__ . '/../programs';
    private const PERCENTAGES = [0, 30, 100];

    public function __construct(private readonly Php $php)
    {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        $seed = (int) (getenv('TUSK_SEED') ?: 1);
        $php = $this->php->with("extension={$this->php->built('spy.so')}", "spy.seed=$seed");
        yield 'it does what it is told' => fn() => $this->obeys($php);
        $folder = realpath(self::PROGRAMS);
        foreach (self::PERCENTAGES as $percent) {
            $programs = new DifferentialTests($php->with("spy.percent=$percent"), $seed, $folder);
            foreach ($programs->tests() as $name => $test) {
                yield "$name, $percent% observed" => $test;
            }
        }
    }

    /** A spy that saw nothing would pass every comparison. */
    private function obeys(Php $php): void
    {
        $program = self::PROGRAMS . '/hooks.php';
        $outcome = $php->run($program);
        $lines = [
            '> half(60) from round_of:12', '< half(60) from round_of:12 at 2 = 30', '> abs(-60) from round_of:12',
            '< refuse(63) from round_of:14 at 3 throws DomainException', '< numbers(60) from round_of:13 at 4 = 60',
            'watched: 91', 'forgotten: 91', 'argument: 111', 'result: 1061', 'closures: 166', 'hook sees refused',
        ];
        foreach ($lines as $line) {
            $outcome->expect(str_contains($outcome->stdout, "$line\n"), "the output lacks: $line");
        }
        $outcome->expect(substr_count($outcome->stdout, '> half(60)') === 1, 'a hook outlives Spy\forget()');
        $counts = array_map(
            fn(int $percent): int => substr_count($php->with("spy.percent=$percent")->run($program)->stdout, "\n> "),
            self::PERCENTAGES,
        );
        $outcome->expect($counts[0] <= $counts[1] && $counts[1] < $counts[2], 'it logs ' . implode(', ', $counts));
    }
}
