<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use RuntimeException;

/** What a program does on the interpreter, with one seed. */
final class Oracle
{
    private const MOST_REPEATS = 4;

    public readonly Transcript $expected;
    /** @var list<string> the results that have been seen to vary on the interpreter alone */
    public array $varying = [];
    private int $repeats = 0;

    public function __construct(
        private readonly Program $program,
        private readonly Php $interpreter,
        private readonly int $seed,
    ) {
        $this->expected = $this->run();
    }

    /**
     * Runs the interpreter again only while a difference is unexplained.
     *
     * @return list<string> the results that differ, and are steady on the interpreter
     */
    public function steadyDifferences(Transcript $actual): array
    {
        $differences = $actual->differencesFrom($this->expected);
        while (array_diff($differences, $this->varying) !== [] && $this->repeats < self::MOST_REPEATS) {
            $this->repeats++;
            $this->varying = array_unique([...$this->varying, ...$this->run()->differencesFrom($this->expected)]);
        }
        return array_values(array_diff($differences, $this->varying));
    }

    private function run(): Transcript
    {
        $transcript = $this->program->run($this->interpreter, $this->seed);
        return $transcript->fault === null
            ? $transcript
            : throw new RuntimeException("on the interpreter, $transcript->fault");
    }
}
