<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;

/** One way to run PHP: a column of the report. */
final class Contender
{
    public const INTERPRETER = 'interpreter';
    public const PEER = 'jit';
    public const TUSK = 'tusk';
    public const BASELINE = 'baseline';

    private const COMMON_SETTINGS = [
        'opcache.enable=1', 'opcache.enable_cli=1', 'opcache.memory_consumption=256',
        'opcache.interned_strings_buffer=32', 'opcache.max_accelerated_files=20000',
        'opcache.validate_timestamps=0', 'opcache.file_update_protection=0',
        'memory_limit=1G', 'zend.assertions=-1', 'date.timezone=UTC', 'include_path=.:/usr/share/php',
        'display_errors=0', 'log_errors=1', 'allow_url_fopen=0', 'cgi.force_redirect=0',
        // PHP's defaults, which a php.ini may change and which the engines must agree on.
        'zend.exception_ignore_args=0', 'variables_order=EGPCS', 'output_buffering=0',
        // Without E_DEPRECATED: Debian's libraries are older than the newest PHP.
        'error_reporting=8191',
    ];
    private const PEER_SETTINGS = [
        'opcache.jit=tracing', 'opcache.jit_buffer_size=256M',
        // Large applications outgrow the default limits.
        'opcache.jit_max_root_traces=50000', 'opcache.jit_max_side_traces=50000',
        'opcache.jit_max_exit_counters=100000',
    ];
    /** With these, what is compiled, and from which profile, does not depend on the clock. */
    private const COUNTED_SETTINGS = [
        'php' => ['tusk.threshold=100'],
        'php-cgi' => ['tusk.compile_budget=0', 'tusk.retranslate_after=0'],
    ];

    /**
     * @param string $engine what the process must report to be running: INTERPRETER, PEER or TUSK
     * @param list<string> $options
     */
    private function __construct(
        public readonly string $label,
        private readonly string $engine,
        public readonly string $version,
        private readonly array $options,
        private readonly ?string $extension = null,
        private readonly ?Counter $counter = null,
    ) {
    }

    /** @return list<self> the interpreter first */
    public static function lineUp(string $version, Options $options): array
    {
        $contenders = [self::interpreter($version)];
        if ($options->withPeer) {
            $contenders[] = new self(self::PEER, self::PEER, $version, self::defines(self::PEER_SETTINGS));
        }
        if ($options->baseline !== null) {
            $contenders[] = self::baseline($version, $options->baseline);
        }
        foreach ($options->variants as $label => $extra) {
            $contenders[] = new self($label, self::TUSK, $version, $extra, self::buildDirectory($version) . '/tusk.so');
        }
        return $contenders;
    }

    public static function interpreter(string $version): self
    {
        return new self(self::INTERPRETER, self::INTERPRETER, $version, []);
    }

    public static function baseline(string $version, Baseline $baseline): self
    {
        return new self(self::BASELINE, self::TUSK, $version, [], $baseline->extension($version));
    }

    public static function tusk(string $label, string $version, string ...$settings): self
    {
        $extension = self::buildDirectory($version) . '/tusk.so';
        return new self($label, self::TUSK, $version, self::defines($settings), $extension);
    }

    public static function buildDirectory(string $version): string
    {
        return Paths::build() . "/$version";
    }

    public function isTusk(): bool
    {
        return $this->engine === self::TUSK;
    }

    public function countedBy(Counter $counter): self
    {
        return new self($this->label, $this->engine, $this->version, $this->options, $this->extension, $counter);
    }

    /** @return list<string> the files that hold its machine code */
    public function binaries(): array
    {
        $directory = self::buildDirectory($this->version);
        return array_filter(["$directory/php", "$directory/php-cgi", $this->extension]);
    }

    public function start(Workload $workload, ?Application $app, Options $options): Runner
    {
        $runner = $app
            ? new ApplicationRunner($this, $app, $options->limits())
            : new ScriptRunner($this, $workload, $options);
        $this->checkEngine($runner->engine());
        return $runner;
    }

    /**
     * @param string $program php or php-cgi
     * @return list<string>
     */
    public function command(string $program): array
    {
        return [
            ...$this->counter?->prefix() ?? [],
            self::buildDirectory($this->version) . "/$program",
            ...self::defines($this->counter ? self::COUNTED_SETTINGS[$program] : []),
            ...$this->settings(),
        ];
    }

    /** @return list<string> as options of PHP */
    public function settings(): array
    {
        $load = $this->extension === null ? [] : ["zend_extension=$this->extension"];
        $settings = [...Builds::opcache($this->version), ...self::COMMON_SETTINGS, ...$load];
        return [...self::defines($settings), ...$this->options];
    }

    /** A JIT that failed to start would otherwise be timed as a slow one. */
    public function checkEngine(string $reported): void
    {
        if ($reported !== $this->engine) {
            throw new \RuntimeException("$this->label runs on the wrong engine: $reported");
        }
    }

    /**
     * @param list<string> $settings
     * @return list<string>
     */
    private static function defines(array $settings): array
    {
        return array_merge(...array_map(fn(string $setting): array => ['-d', $setting], $settings));
    }
}
