<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Grammar\Grammar;
use Tusk\Generator\Program\Shape;
use Tusk\Paths\Builds;
use Tusk\Paths\Paths;

/** The command line of `fuzz`. */
final class Options
{
    public const USAGE = <<<'TEXT'
        usage: fuzz [OPTIONS] FIRST[-LAST]     compare the programs of these seeds
               fuzz [OPTIONS] FILE.php         compare one file in each configuration, and reduce it
          --jobs N            processes at a time (2)
          --php VERSION       only this PHP (every one in the build directory, but for the emulated one)
          --opcache on|off    only with, or only without, opcache
          --mode NAME         only this mode: %s
          --shape NAME        only programs of this shape: routines, top-level, large or site
          --theme NAME        only programs with this theme: %s
          --observer on|off   both sides log the calls of a random set of functions; needs build --tests (off)
          --ini NAME=VALUE    a further setting for the side under test; may be repeated
          --under COMMAND     words to put before the PHP under test, such as valgrind and its options
          --subject NAME      tusk, tracing-jit (PHP's own) or interpreter (checks the generator)
          --max-failures N    stop a job after this many failures (3)
          --reduce SECONDS    time for reducing each failure; 0 keeps it whole (60)
          --timeout SECONDS   for one program (10)
          --memory-cap MB     for one process; 0 for none, as sanitizers need (2048)
          --build DIRECTORY   holds VERSION/php, VERSION/php-cgi and VERSION/tusk.so (TUSK_BUILD, or build)
          --output DIRECTORY  receives failing programs (build/fuzz)
        TEXT;
    /** Valgrind and the sanitizers change where memory and the stack run out, and an observer logs where. */
    private const THEMES_OF_LIMITS = ['bailouts', 'stack'];

    public readonly int $firstSeed;
    public readonly int $lastSeed;
    public readonly ?string $file;
    public readonly int $jobs;
    /** @var non-empty-list<string> */
    public readonly array $versions;
    /** @var non-empty-list<bool> */
    public readonly array $opcache;
    /** @var non-empty-list<string> */
    public readonly array $modes;
    /** @var non-empty-list<string> */
    public readonly array $themes;
    /** @var list<string> */
    public readonly array $ini;
    /** @var list<string> */
    public readonly array $wrapper;
    public readonly bool $observes;
    public readonly ?Shape $shape;
    public readonly Subject $subject;
    public readonly int $maxFailures;
    public readonly int $reduceSeconds;
    public readonly int $timeoutSeconds;
    public readonly int $memoryCapMegabytes;
    public readonly string $build;
    public readonly string $output;

    /** @var array<string, list<string>> the options that are not yet understood */
    private array $given = [];

    /** @param list<string> $arguments */
    public function __construct(array $arguments)
    {
        $targets = [];
        while (($argument = array_shift($arguments)) !== null) {
            if (str_starts_with($argument, '--')) {
                $this->given[$argument][] = array_shift($arguments) ?? self::refuse("$argument needs a value");
            } else {
                $targets[] = $argument;
            }
        }
        $this->readTarget(count($targets) === 1 ? $targets[0] : self::refuse('name one range of seeds or one file'));

        $build = $this->text('--build') ?? Paths::build();
        $this->build = realpath($build) ?: self::refuse("$build does not exist; run scripts/build");
        $this->output = $this->text('--output') ?? "$this->build/fuzz";
        $built = array_map(static fn (string $php): string => basename(dirname($php)), glob("$this->build/*/php-cgi"));
        $built = isset($this->given['--php']) ? $built : array_values(array_diff($built, [Builds::EMULATED]));
        $this->versions = $this->narrow('--php', $built ?: self::refuse("no PHP in $build; run scripts/build"));
        $this->subject = Subject::from($this->narrow('--subject', array_column(Subject::cases(), 'value'))[0]);
        $opcache = $this->narrow('--opcache', $this->subject === Subject::TracingJit ? ['on'] : ['on', 'off']);
        $this->opcache = array_map(static fn (string $each): bool => $each === 'on', $opcache);
        $modes = $this->narrow('--mode', self::modeNames());
        $this->modes = count($modes) === 1 ? $modes : array_keys(Configuration::MODES);
        $isForSites = $modes === [Configuration::DEFAULTS];
        $shapes = $this->narrow('--shape', array_column(Shape::cases(), 'value'));
        $this->shape = count($shapes) === 1 ? Shape::from($shapes[0]) : ($isForSites ? Shape::Site : null);
        $this->observes = $this->narrow('--observer', ['off', 'on'])[0] === 'on';
        $this->jobs = max(1, $this->number('--jobs', 2));
        $this->maxFailures = max(1, $this->number('--max-failures', 3));
        $this->reduceSeconds = $this->number('--reduce', 60);
        $this->timeoutSeconds = max(1, $this->number('--timeout', 10));
        $this->memoryCapMegabytes = $this->number('--memory-cap', 2048);
        $this->wrapper = preg_split('/\s+/', $this->text('--under') ?? '', flags: PREG_SPLIT_NO_EMPTY);
        $meetsLimits = $this->wrapper === [] && !$this->observes;
        $themes = array_diff(Grammar::load()->themes, $meetsLimits ? [] : self::THEMES_OF_LIMITS);
        $this->themes = $this->narrow('--theme', array_values($themes));
        $this->ini = $this->given['--ini'] ?? [];
        unset($this->given['--ini']);
        if ($this->given !== []) {
            self::refuse('unknown option ' . array_key_first($this->given));
        }
        foreach ($this->subject === Subject::Tusk ? $this->versions : [] as $version) {
            is_file("$this->build/$version/tusk.so") || self::refuse("no tusk.so for PHP $version; run scripts/build");
        }
        foreach ($this->observes ? $this->versions : [] as $version) {
            is_file("$this->build/$version/spy.so") || self::refuse('no observer; run scripts/build --tests');
        }
    }

    public static function usage(): string
    {
        $list = static fn (array $names): string => wordwrap(implode(', ', $names), 64, "\n" . str_repeat(' ', 22));
        return sprintf(self::USAGE, $list(self::modeNames()), $list(Grammar::load()->themes)) . "\n";
    }

    /** @return non-empty-list<string> */
    private static function modeNames(): array
    {
        return [...array_keys(Configuration::MODES), Configuration::DEFAULTS];
    }

    private function readTarget(string $target): void
    {
        $isRange = preg_match('/^(\d+)(?:-(\d+))?$/', $target, $match) === 1;
        $this->file = $isRange ? null : (is_file($target) ? $target : self::refuse("no such file: $target"));
        $this->firstSeed = (int) ($match[1] ?? 0);
        $this->lastSeed = (int) ($match[2] ?? $this->firstSeed);
        $this->lastSeed >= $this->firstSeed || self::refuse("$target holds no seed");
    }

    private function text(string $name): ?string
    {
        $values = $this->given[$name] ?? [null];
        unset($this->given[$name]);
        return end($values);
    }

    private function number(string $name, int $default): int
    {
        $text = $this->text($name) ?? (string) $default;
        return preg_match('/^\d+$/', $text) ? (int) $text : self::refuse("$name needs a number");
    }

    /**
     * @param non-empty-list<string> $choices
     * @return non-empty-list<string>
     */
    private function narrow(string $name, array $choices): array
    {
        $choice = $this->text($name);
        return match (true) {
            $choice === null => $choices,
            in_array($choice, $choices, true) => [$choice],
            default => self::refuse("$name takes one of: " . implode(', ', $choices)),
        };
    }

    private static function refuse(string $message): never
    {
        throw new \InvalidArgumentException($message);
    }
}
