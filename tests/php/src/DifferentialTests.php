<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

/** Each program of a folder must behave under Tusk, in every mode, as it does on the interpreter. */
final class DifferentialTests
{
    public function __construct(
        private readonly Php $php,
        private readonly int $stressSeed,
        private readonly string $folder,
    ) {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (glob("$this->folder/*.php") as $program) {
            if (!Builds::isAtLeast($this->php->version, self::directive($program, 'Needs PHP') ?? '0')) {
                continue;
            }
            $name = basename($program, '.php');
            yield "$name without opcache" => fn() => $this->compare($this->php, $program);
            yield "$name with opcache" => fn() => $this->compare($this->php->withOpcache(), $program);
        }
    }

    private function compare(Php $php, string $program): void
    {
        $reference = $php->run($program);
        // A program that dies early would agree with itself, and test nothing.
        $reference->expectStatus((int) self::directive($program, 'Exit status'));
        $reference->expect($reference->stdout !== '', 'the program prints nothing');

        $runs = [
            [Mode::Live], [Mode::Eager], [Mode::Profiled],
            [Mode::Eager, 'exits'], [Mode::Profiled, 'exits'],
            [Mode::Profiled, 'slow_paths'], [Mode::Eager, 'profile'], [Mode::Profiled, 'profile', 'slow_paths'],
        ];
        foreach ($runs as $stresses) {
            $mode = array_shift($stresses);
            $seeds = array_map(fn(string $name): string => "tusk.stress_$name=$this->stressSeed", $stresses);
            $outcome = $php->withTusk(...$mode->settings(), ...$seeds)->run($program);
            $outcome->expectSameAs($reference);
            $kind = $mode->finalKind();
            $outcome->expect($outcome->log->hasTranslationIn($program, $kind), "no $kind translation was made");
            $outcome->expect($outcome->log->enteredCompiledCode(), 'no compiled code ran');
        }
    }

    /** The value of a comment line such as "// Needs PHP: 8.4". */
    private static function directive(string $program, string $name): ?string
    {
        return preg_match("~^// $name: (\S+)$~m", file_get_contents($program), $match) ? $match[1] : null;
    }
}
