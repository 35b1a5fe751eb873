<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** A PHP command line, which runs scripts under caps on time and memory. */
final class Php
{
    private const SECONDS = 60;
    private const OUTPUT_BYTES = 256 << 20;

    /** @var list<string> */
    private array $settings = [
        'display_errors=1', 'log_errors=0', 'html_errors=0', 'error_reporting=-1', 'memory_limit=1G',
    ];
    private int $addressSpace = 4 << 30;

    public function __construct(public readonly string $version)
    {
    }

    public function extension(): string
    {
        return $this->built('tusk.so');
    }

    public function with(string ...$settings): self
    {
        $copy = clone $this;
        array_push($copy->settings, ...$settings);
        return $copy;
    }

    public function withTusk(string ...$settings): self
    {
        return $this->with("zend_extension={$this->extension()}", ...$settings);
    }

    public function withOpcache(): self
    {
        $php = version_compare($this->version, '8.5', '<') ? $this->with('zend_extension=opcache') : $this;
        return $php->with('opcache.enable_cli=1', 'opcache.file_update_protection=0');
    }

    public function withAddressSpace(int $bytes): self
    {
        $copy = clone $this;
        $copy->addressSpace = $bytes;
        return $copy;
    }

    /** Suspends the test until the script ends. */
    public function run(string $script, string ...$arguments): Outcome
    {
        $command = [$this->built('php'), '-n'];
        foreach ($this->settings as $setting) {
            array_push($command, '-d', $setting);
        }
        [$stdout, $stderr, $log] = [tmpfile(), tmpfile(), tmpfile()];
        $process = proc_open(
            [
                'timeout', '--signal=KILL', (string) self::SECONDS,
                'prlimit', "--as=$this->addressSpace", '--core=0', '--fsize=' . self::OUTPUT_BYTES,
                ...$command, '-d', 'tusk.log=' . self::pathOf($log), $script, ...$arguments,
            ],
            [['null'], $stdout, $stderr],
            $pipes,
        );
        while (($state = proc_get_status($process))['running']) {
            \Fiber::suspend();
        }
        return new Outcome(
            implode(' ', array_map(self::quote(...), [...$command, $script, ...$arguments])),
            $state['signaled'] ? 128 + $state['termsig'] : $state['exitcode'],
            file_get_contents(self::pathOf($stdout)),
            file_get_contents(self::pathOf($stderr)),
            new TranslationLog(file_get_contents(self::pathOf($log))),
        );
    }

    private function built(string $file): string
    {
        return (getenv('TUSK_BUILD') ?: dirname(__DIR__, 3) . '/build') . "/$this->version/$file";
    }

    /** @param resource $file */
    private static function pathOf(mixed $file): string
    {
        return stream_get_meta_data($file)['uri'];
    }

    private static function quote(string $word): string
    {
        return preg_match('~^[\w./=,-]+$~', $word) ? $word : escapeshellarg($word);
    }
}
