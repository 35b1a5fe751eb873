<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use InvalidArgumentException;

/** The command line of tests/slow/corpus. */
final class Options
{
    public const USAGE = <<<'TEXT'
        usage: tests/slow/corpus [OPTION]... [PATTERN]...
          PATTERN          a regular expression for the names of programs (default: all)
          --list           print those names
          --modes=LIST     any of defaults, slow_paths, profile and exits (default: these four), or
                           interpreter, which shows what varies without Tusk
          --seeds=LIST     for the stress settings and the order of requests (default: 1,2,3)
          --requests=N     the least that an application serves in one run (default: 1200)
          -d NAME=VALUE    one more PHP setting, for the interpreter too
        TUSK_PHP chooses PHP versions, TUSK_BUILD another build, and TUSK_JOBS how many programs run at once.
        TEXT;
    public const HELP = '--help';
    public const LIST = '--list';
    public const PACKAGES = '--packages';

    /** One of the constants above, or null to run the job. */
    public ?string $action = null;
    /** PROGRAM@VERSION */
    public string $job = '';
    /** @var list<string> */
    public array $patterns = [];
    /** @var list<Mode> */
    public array $modes = [Mode::Defaults, Mode::SlowPaths, Mode::Profile, Mode::Exits];
    /** @var non-empty-list<int> */
    public array $seeds = [1, 2, 3];
    public int $requests = 1200;
    /** @var list<string> */
    public array $settings = [];

    /** @param list<string> $arguments */
    public function __construct(array $arguments)
    {
        while (($argument = array_shift($arguments)) !== null) {
            [$name, $value] = explode('=', $argument, 2) + [1 => ''];
            match (str_starts_with($name, '-') ? $name : null) {
                null => $this->patterns[] = $argument,
                self::HELP, self::LIST, self::PACKAGES => $this->action ??= $name,
                '--job' => $this->job = $value,
                '--modes' => $this->modes = array_map(self::mode(...), explode(',', $value)),
                '--seeds' => $this->seeds = array_map(self::positive(...), explode(',', $value)),
                '--requests' => $this->requests = self::positive($value),
                '-d' => $this->settings[] = self::setting((string) array_shift($arguments)),
                default => throw new InvalidArgumentException("unknown option $name"),
            };
        }
    }

    private static function mode(string $name): Mode
    {
        return Mode::tryFrom($name) ?? throw new InvalidArgumentException("no mode '$name'");
    }

    private static function positive(string $text): int
    {
        return filter_var($text, FILTER_VALIDATE_INT, ['options' => ['min_range' => 1]])
            ?: throw new InvalidArgumentException("'$text' is no positive whole number");
    }

    private static function setting(string $text): string
    {
        return str_contains($text, '=') ? $text : throw new InvalidArgumentException('-d takes NAME=VALUE');
    }
}
