<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;

/** An observer's own tests must print under Tusk what they print on the interpreter. */
final class PhptTests
{
    private const RUNS = [
        Mode::Live, Mode::Eager, 'exits' => Mode::Eager, 'slow_paths' => Mode::Eager, 'profile' => Mode::Eager,
    ];

    /** @param list<string> $files */
    public function __construct(
        private readonly Php $php,
        private readonly string $extension,
        private readonly array $files,
    ) {
    }

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        $this->files || throw new \RuntimeException("there are no tests for $this->extension");
        foreach ($this->files as $file) {
            $test = new Phpt($file);
            $name = basename($file, '.phpt');
            $needed = array_diff($test->lines('EXTENSIONS'), [basename($this->extension, '.so'), 'opcache']);
            if ($missing = array_diff($needed, Builds::extensions($this->php->version))) {
                echo "left out, since PHP {$this->php->version} lacks ", implode(' and ', $missing), ": $name\n";
                continue;
            }
            $php = $this->php->with("extension=$this->extension");
            foreach ($needed as $extension) {
                $php = $php->with(...Builds::extensionWithoutIni($this->php->version, $extension));
            }
            if (!in_array('opcache', $test->lines('EXTENSIONS'), true)) {
                yield "$name without opcache" => fn() => $this->compare($php, $test);
            }
            yield "$name with opcache" => fn() => $this->compare($php->withOpcache(), $test);
        }
    }

    private function compare(Php $php, Phpt $test): void
    {
        // Tusk stays off beside PHP's own JIT.
        $php = $php->with('opcache.preload_user=root', ...$test->lines('INI'))->with('opcache.jit=disable');
        if ($condition = $test->script('SKIPIF')) {
            $answer = $php->run($condition);
            $answer->expect(!str_starts_with($answer->stdout, 'skip'), "the test does not apply: $answer->stdout");
        }
        $script = $test->script('FILE');
        $reference = $php->run($script)->withoutAddresses();
        $reference->expect($reference->stdout !== '' || $test->expectsNothing(), 'the test prints nothing');
        foreach (self::RUNS as $stress => $mode) {
            $seeds = is_string($stress) ? ["tusk.stress_$stress=1"] : [];
            $outcome = $php->withTusk(...$mode->settings(), ...$seeds)->run($script)->withoutAddresses();
            $outcome->expectSameAs($reference);
            // Most of these tests run nothing twice, and the other modes profile the first run.
            $outcome->expect($mode !== Mode::Live || $outcome->log->enteredCompiledCode(), 'no compiled code ran');
        }
    }
}
