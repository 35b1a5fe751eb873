<?php

declare(strict_types=1);

namespace Tusk\Tests;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** A PHP command line, which runs scripts under caps on time and memory. */
final class Php
{
    private const SECONDS = 60;
    private const OUTPUT_MEGABYTES = 256;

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
        return $this->with(...Builds::opcacheWithoutIni($this->version))
            ->with('opcache.enable_cli=1', 'opcache.file_update_protection=0');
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
        $log = tmpfile();
        $logPath = stream_get_meta_data($log)['uri'];
        $process = new Process(
            [$command[0], '-d', "tusk.log=$logPath", ...array_slice($command, 1), $script, ...$arguments],
            new Limits(self::SECONDS, null, $this->addressSpace >> 20, self::OUTPUT_MEGABYTES),
            Process::CAPTURED,
        );
        while ($process->isRunning()) {
            \Fiber::suspend();
        }
        return new Outcome(
            Process::shellLine([...$command, $script, ...$arguments]),
            $process->wait(),
            $process->output(),
            $process->errors(),
            new TranslationLog(file_get_contents($logPath)),
        );
    }

    public function built(string $file): string
    {
        return Paths::build() . "/$this->version/$file";
    }
}
