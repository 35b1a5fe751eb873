<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Paths\Paths;

/** One way to run PHP: a column of the report. */
final class Contender
{
    public const INTERPRETER = 'interpreter';
    public const PEER = 'jit';
    public const TUSK = 'tusk';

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

    /**
     * @param string $engine what the process must report to be running: INTERPRETER, PEER or TUSK
     * @param list<string> $options
     */
    private function __construct(
        public readonly string $label,
        private readonly string $engine,
        private readonly string $version,
        private readonly array $options,
    ) {
    }

    /** @return list<self> the interpreter first */
    public static function lineUp(string $version, Options $options): array
    {
        $contenders = [self::interpreter($version)];
        if ($options->withPeer) {
            $contenders[] = new self(self::PEER, self::PEER, $version, self::defines(self::PEER_SETTINGS));
        }
        $load = self::tusk(self::TUSK, $version)->options;
        foreach ($options->variants as $label => $extra) {
            $contenders[] = new self($label, self::TUSK, $version, [...$load, ...$extra]);
        }
        return $contenders;
    }

    public static function interpreter(string $version): self
    {
        return new self(self::INTERPRETER, self::INTERPRETER, $version, []);
    }

    public static function tusk(string $label, string $version, string ...$settings): self
    {
        $load = 'zend_extension=' . self::buildDirectory($version) . '/tusk.so';
        return new self($label, self::TUSK, $version, self::defines([$load, ...$settings]));
    }

    public static function buildDirectory(string $version): string
    {
        return Paths::build() . "/$version";
    }

    /**
     * @param string $program php or php-cgi
     * @return list<string>
     */
    public function command(string $program): array
    {
        return [self::buildDirectory($this->version) . "/$program", ...$this->settings()];
    }

    /** @return list<string> as options of PHP */
    public function settings(): array
    {
        return [...self::defines(self::COMMON_SETTINGS), ...$this->options];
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
