<?php

declare(strict_types=1);

namespace Tusk\Bench;

use InvalidArgumentException;
use Tusk\Paths\Builds;
use Tusk\Process\Limits;

/** The command line of bench/run. */
final class Options
{
    public const USAGE = <<<'TEXT'
        usage: bench/run [OPTION]... [WORKLOAD]...
          WORKLOAD            a group (kernels, libraries, others, features, apps) or a workload; default: all
          --php=VERSION       8.2, 8.3, 8.4, 8.4-zts or 8.5; may be repeated (default: each one that is built).
                              8.2-aarch64 runs under an emulator, and only if it is named
          --measure=WHAT      speed (default); instructions, counted in warm iterations; overhead, of scripts
                              that stay cold; short-run, of real tools; scaling, of compiling with a function's
                              size; slowdowns; suites, of the corpus; remedies, of `tusk explain`; or, of
                              applications, cold-start (under load), warm-up (with and without a saved
                              profile) or requests (through nginx)
          --baseline=COMMIT   an earlier Tusk to compare with; speed is then followed by instructions. A build
                              directory will do too, or a tusk.so for the one --php
          --rounds=N          timed iterations (default 11)
          --warmup=N          untimed iterations (default 30, or 1,300 requests; for a count 5, or 120 requests)
          --variant=LABEL:OPTIONS
                              one more Tusk column, as in --variant='live:-d tusk.mode=live'
          --without=LABEL     leave out the column "jit" or "tusk"
          --json=FILE         also write the ratios, checksums and every iteration's time
          --timeout=SECONDS   longest life of one process (default 600)
          --scratch=DIR       where applications are set up and kept between runs
          --no-build          measure build/, or the directory in TUSK_BUILD, as it is
        TEXT;
    private const MEASURES = [
        'speed', 'instructions', 'overhead', 'short-run', 'scaling', 'slowdowns', 'suites', 'cold-start', 'warm-up',
        'requests', 'remedies',
    ];

    /** @var list<string> of workloads or suites, as they were given */
    public array $names = [];

    /** @var list<Workload> */
    public array $workloads = [];
    /** @var list<string> */
    public array $chosenVersions = [];
    /** @var array<string, list<string>> Tusk's extra PHP options by label */
    public array $variants = [Contender::TUSK => []];
    public string $measure = 'speed';
    public ?Baseline $baseline = null;
    public bool $withPeer = true;
    public int $rounds = 11;
    public ?int $warmup = null;
    private int $timeout = 600;
    public ?string $json = null;
    public string $scratch;
    public bool $build = true;
    public bool $help = false;
    /** Only print the packages and builds that the run needs. */
    public bool $onlyNeeds = false;

    /** @param list<string> $arguments */
    public function __construct(array $arguments)
    {
        $this->scratch = sys_get_temp_dir() . '/tusk-bench-' . posix_getuid();
        $names = [];
        foreach ($arguments as $argument) {
            if (str_starts_with($argument, '-')) {
                $this->set(...explode('=', $argument, 2));
            } else {
                $names[] = $argument;
            }
        }
        $this->names = $names;
        $this->workloads = match ($this->measure) {
            'speed', 'instructions' => Workload::select($names),
            'suites' => [],
            'overhead', 'short-run', 'scaling', 'slowdowns', 'remedies'
                => $names ? throw new InvalidArgumentException("--measure=$this->measure takes no workload") : [],
            default => self::applications($names ?: ['apps']),
        };
        $isAlone = in_array($this->measure, ['overhead', 'scaling', 'slowdowns', 'suites', 'remedies'], true);
        if ($this->baseline !== null && $isAlone) {
            throw new InvalidArgumentException("--measure=$this->measure takes no baseline");
        }
        if ($this->baseline?->isForOneVersion() && count($this->chosenVersions) !== 1) {
            throw new InvalidArgumentException('a tusk.so is for one version of PHP: name it with --php');
        }
    }

    public function countsInstructions(): bool
    {
        return $this->measure === 'instructions' || ($this->measure === 'speed' && $this->baseline !== null);
    }

    /** @return list<string> the Debian packages that the run needs */
    public function packages(): array
    {
        return array_values(array_unique(array_merge(
            match ($this->measure) {
                'overhead' => Overhead::PACKAGES,
                'short-run' => ShortRun::PACKAGES,
                'slowdowns' => Slowdowns::PACKAGES,
                'suites' => TestSuites::packages(),
                'cold-start' => ColdStart::PACKAGES,
                'requests' => Throughput::PACKAGES,
                default => [],
            },
            $this->countsInstructions() ? Counter::PACKAGES : [],
            ...array_map(fn(Workload $each): array => $each->packages(), $this->workloads),
        )));
    }

    public function limits(): Limits
    {
        return new Limits($this->timeout);
    }

    /** @return list<string> */
    public function versions(): array
    {
        $isBuilt = fn(string $version): bool => is_file(Contender::buildDirectory($version) . '/php');
        return $this->chosenVersions ?: (array_values(array_filter(Builds::NAMES, $isBuilt)) ?: [Builds::SYSTEM]);
    }

    private function set(string $name, string $value = ''): void
    {
        match ($name) {
            '--php' => $this->chosenVersions[] = self::oneOf($name, $value, [...Builds::NAMES, Builds::EMULATED]),
            '--measure' => $this->measure = self::oneOf($name, $value, self::MEASURES),
            '--baseline' => $this->baseline = Baseline::named($value),
            '--rounds' => $this->rounds = self::number($name, $value, 1),
            '--warmup' => $this->warmup = self::number($name, $value, 0),
            '--timeout' => $this->timeout = self::number($name, $value, 1),
            '--variant' => $this->addVariant($value),
            '--without' => $this->leaveOut(self::oneOf($name, $value, [Contender::PEER, Contender::TUSK])),
            '--json' => $this->json = self::path($name, $value),
            '--scratch' => $this->scratch = self::path($name, $value),
            '--no-build' => $this->build = false,
            '--help' => $this->help = true,
            '--needs' => $this->onlyNeeds = true,
            default => throw new InvalidArgumentException("unknown option $name"),
        };
    }

    private function addVariant(string $value): void
    {
        if (!preg_match('/^([a-z][\w.+-]*):(.*)$/i', $value, $match)) {
            throw new InvalidArgumentException('--variant takes LABEL:OPTIONS');
        }
        $taken = [Contender::INTERPRETER, Contender::PEER, Contender::BASELINE, ...array_keys($this->variants)];
        if (in_array($match[1], $taken, true)) {
            throw new InvalidArgumentException("the label $match[1] is taken");
        }
        $this->variants[$match[1]] = preg_split('/\s+/', $match[2], flags: PREG_SPLIT_NO_EMPTY);
    }

    private function leaveOut(string $label): void
    {
        $this->withPeer = $this->withPeer && $label !== Contender::PEER;
        unset($this->variants[$label]);
    }

    /**
     * @param list<string> $names
     * @return list<Workload>
     */
    private static function applications(array $names): array
    {
        return array_map(
            fn(Workload $each): Workload
                => $each->isApplication() ? $each : throw new InvalidArgumentException("$each->name is no application"),
            Workload::select($names),
        );
    }

    /** @param list<string> $choices */
    private static function oneOf(string $name, string $value, array $choices): string
    {
        return in_array($value, $choices, true)
            ? $value
            : throw new InvalidArgumentException("$name takes " . implode(' or ', $choices));
    }

    private static function number(string $name, string $value, int $least): int
    {
        return filter_var($value, FILTER_VALIDATE_INT, [
            'options' => ['min_range' => $least],
            'flags' => FILTER_NULL_ON_FAILURE,
        ]) ?? throw new InvalidArgumentException("$name takes a whole number, at least $least");
    }

    private static function path(string $name, string $value): string
    {
        return $value !== '' && is_dir(dirname($value))
            ? $value
            : throw new InvalidArgumentException("$name takes a path in a directory that exists");
    }
}
