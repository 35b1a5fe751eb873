<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\Generator\Program\Shape;
use Tusk\Paths\Builds;

/** A PHP version and its settings, shared by a batch of consecutive seeds that run in one process. */
final class Configuration
{
    /** Thirteen, a prime, so that stepping through them meets every version and opcache setting. */
    public const MODES = [
        'live' => ['tusk.mode=live', 'tusk.threshold=1'],
        'pgo-1-1' => ['tusk.threshold=1', 'tusk.optimize_threshold=1'],
        'pgo-1-4' => ['tusk.threshold=1', 'tusk.optimize_threshold=4'],
        'pgo-2-8' => ['tusk.threshold=2', 'tusk.optimize_threshold=8'],
        'verify' => [...self::EAGER, 'tusk.verify=1'],
        'stress' => [...self::EAGER, 'tusk.stress_exits=SEED'],
        'live-stress' => ['tusk.mode=live', 'tusk.threshold=1', 'tusk.verify=1', 'tusk.stress_exits=SEED'],
        'slow' => [...self::EAGER, 'tusk.stress_slow_paths=SEED'],
        'slow-verify' => [...self::EAGER, 'tusk.stress_slow_paths=SEED', 'tusk.verify=1'],
        'profile' => [...self::EAGER, 'tusk.stress_profile=SEED'],
        'profile-verify' => [...self::EAGER, 'tusk.stress_profile=SEED', 'tusk.verify=1'],
        'slow-profile' => [...self::EAGER, 'tusk.stress_slow_paths=SEED', 'tusk.stress_profile=SEED'],
        'slow-profile-verify' => [
            ...self::EAGER, 'tusk.stress_slow_paths=SEED', 'tusk.stress_profile=SEED', 'tusk.verify=1',
        ],
    ];
    /** The mode without settings. Only a site runs long enough for it. */
    public const DEFAULTS = 'defaults';

    private const OBSERVED_PERCENTAGES = [0, 5, 10, 20, 30, 50, 100];
    private const EAGER = ['tusk.threshold=1', 'tusk.optimize_threshold=6'];
    private const EAGER_TRACING_JIT = [
        'opcache.jit=tracing', 'opcache.jit_buffer_size=64M', 'opcache.jit_hot_loop=8', 'opcache.jit_hot_func=8',
        'opcache.jit_hot_return=4', 'opcache.jit_hot_side_exit=2', 'opcache.jit_max_root_traces=50000',
        'opcache.jit_max_side_traces=50000', 'opcache.jit_max_exit_counters=100000',
    ];

    public readonly string $version;
    public readonly bool $opcache;
    public readonly string $mode;
    public readonly Shape $shape;
    /** For a program that asks for no more. A second request starts in compiled code, with every name unbound again. */
    public readonly int $requests;
    public readonly bool $startsFromProfile;

    public function __construct(private readonly Options $options, private readonly int $batch)
    {
        $this->shape = $options->shape ?? Shape::ofBatch($batch);
        $isSite = $this->shape === Shape::Site && $options->file === null;
        $count = count($options->versions);
        // Three or five PHPs in a fixed order would keep step with the periods below.
        $shift = $count % 2 === 1 && $options->file === null ? intdiv($batch, $count) : 0;
        $this->version = $options->versions[($batch + $shift) % $count];
        $turn = $isSite ? 0 : intdiv($batch, $count);
        $this->opcache = $options->opcache[$turn % count($options->opcache)];
        $this->mode = $isSite && $batch % 3 === 0 && count($options->modes) > 1
            ? self::DEFAULTS
            : $options->modes[$batch % count($options->modes)];
        $this->requests = $this->opcache && ($batch % 3 === 0 || $options->file !== null) ? 2 : 1;
        $this->startsFromProfile = $this->opcache && $batch % 5 === 2 && $options->subject === Subject::Tusk;
    }

    public function name(): string
    {
        return "PHP $this->version, opcache " . ($this->opcache ? 'on' : 'off') . ', '
            . ($this->options->subject === Subject::Tusk ? $this->mode : $this->options->subject->value);
    }

    /** Options of `fuzz` that choose this configuration whatever the others were. */
    public function flags(): string
    {
        $ini = static fn (string $setting): string => ' --ini ' . escapeshellarg($setting);
        return "--php $this->version --opcache " . ($this->opcache ? 'on' : 'off') . " --mode $this->mode"
            . ($this->options->subject === Subject::Tusk ? '' : " --subject {$this->options->subject->value}")
            . ($this->options->shape === null ? '' : " --shape {$this->options->shape->value}")
            . ($this->options->observes ? ' --observer on' : '')
            . (count($this->options->themes) === 1 ? " --theme {$this->options->themes[0]}" : '')
            . ($this->options->wrapper === [] ? '' : ' --under ' . escapeshellarg(join(' ', $this->options->wrapper)))
            . implode(array_map($ini, $this->options->ini));
    }

    /** @return list<string> */
    public function referenceCommand(): array
    {
        return ["{$this->options->build}/$this->version/php-cgi", '-n', ...self::defines([
            'html_errors=0',
            'memory_limit=64M',
            // Inlined functions may be missing from the backtrace of a fatal error.
            'fatal_error_backtraces=0',
            ...$this->opcache ? $this->opcacheSettings() : ['opcache.enable=0'],
            ...$this->options->observes ? $this->observerSettings() : [],
        ])];
    }

    /**
     * @param string $programs what the paths of the programs begin with
     * @return list<string>
     */
    public function subjectCommand(string $programs): array
    {
        $interpreted = $this->options->file === null ? $this->shape->interpretedFunctions($programs) : [];
        $settings = match ($this->options->subject) {
            Subject::Tusk => [
                "zend_extension={$this->options->build}/$this->version/tusk.so",
                ...str_replace('SEED', (string) ($this->batch + 1), self::MODES[$this->mode] ?? []),
                // What is compiled must not depend on the machine's speed.
                'tusk.compile_budget=0',
                'tusk.retranslate_after=' . ($this->batch % 5 === 4 ? 1 + $this->batch % 19 : 0),
                'tusk.exclude="' . implode(',', $interpreted) . '"',
            ],
            Subject::TracingJit => self::EAGER_TRACING_JIT,
            Subject::Interpreter => [],
        };
        $defines = self::defines([...$settings, ...$this->options->ini]);
        return [...$this->options->wrapper, ...$this->referenceCommand(), ...$defines];
    }

    /** @return list<string> */
    private function observerSettings(): array
    {
        $percent = self::OBSERVED_PERCENTAGES[$this->batch % count(self::OBSERVED_PERCENTAGES)];
        $spy = "{$this->options->build}/$this->version/spy.so";
        return ["extension=$spy", "spy.percent=$percent", "spy.seed=$this->batch"];
    }

    /** @return list<string> */
    private function opcacheSettings(): array
    {
        return [...Builds::opcacheWithoutIni($this->version), 'opcache.file_update_protection=0'];
    }

    /**
     * @param list<string> $settings
     * @return list<string>
     */
    private static function defines(array $settings): array
    {
        return array_map(static fn (string $setting): string => "-d$setting", $settings);
    }
}
