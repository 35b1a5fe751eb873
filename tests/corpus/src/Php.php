<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;
use Tusk\Process\Process;

/** One build of PHP and its settings, with or without Tusk. */
final class Php
{
    private const SETTINGS = [
        'opcache.enable=1', 'opcache.enable_cli=1', 'opcache.jit=disable', 'opcache.memory_consumption=256',
        'opcache.interned_strings_buffer=32', 'opcache.max_accelerated_files=20000',
        // Whether a file is cached must not depend on the clock.
        'opcache.file_update_protection=0', 'opcache.revalidate_freq=0',
        'memory_limit=1G', 'max_execution_time=0', 'date.timezone=UTC', 'include_path=.:/usr/share/php',
        'sendmail_path=/bin/false', 'zend.assertions=1', 'zend.exception_ignore_args=0', 'variables_order=EGPCS',
    ];
    private const WITH_ONLY_LOOPBACK = [
        'unshare', '--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh',
    ];

    /** @param list<string> $settings win over all others */
    public function __construct(private readonly string $version, private readonly array $settings)
    {
    }

    /** @param list<string> $settings */
    public function withTusk(array $settings, string $log): self
    {
        $load = ["zend_extension={$this->built('tusk.so')}", "tusk.log=$log"];
        return new self($this->version, [...$load, ...$settings, ...$this->settings]);
    }

    /**
     * @param string $binary php or php-cgi
     * @param list<string> $settings those that the program needs
     * @return non-empty-list<string>
     */
    public function command(string $binary, array $settings): array
    {
        $command = [...self::isolation(), $this->built($binary)];
        $common = [...Builds::opcache($this->version), ...self::SETTINGS];
        foreach ([...$common, ...$settings, ...$this->settings] as $setting) {
            array_push($command, '-d', $setting);
        }
        return $command;
    }

    /** @return list<string> those of the interpreter */
    public function extensions(): array
    {
        return array_values(array_unique([...Builds::extensions($this->version), 'Zend OPcache']));
    }

    private function built(string $file): string
    {
        return Paths::build() . "/$this->version/$file";
    }

    /**
     * The programs are set up to need no network. Where the kernel allows, they have only their own loopback.
     *
     * @return list<string>
     */
    private static function isolation(): array
    {
        static $allowed;
        $allowed ??= (new Process([...self::WITH_ONLY_LOOPBACK, 'true'], streams: Process::CAPTURED))->wait() === 0;
        return $allowed ? self::WITH_ONLY_LOOPBACK : [];
    }
}
