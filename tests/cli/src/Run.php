<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Failure;

/** A running or finished command, and assertions on it. Waiting suspends the test. */
final class Run
{
    private const SECONDS = 120;

    public readonly int $id;
    private readonly Process $process;

    /**
     * @param list<string> $command
     * @param array<string, string> $environment
     */
    public function __construct(array $command, string $input, string $directory, array $environment)
    {
        fwrite($file = tmpfile(), $input);
        rewind($file);
        $streams = [0 => $file] + Process::CAPTURED;
        $this->process = new Process($command, new Limits(self::SECONDS), $streams, $environment, $directory);
        $this->id = $this->process->id;
    }

    /** @param \Closure(): bool $isReady */
    public function waitUntil(\Closure $isReady): self
    {
        while ($this->process->isRunning() && !$isReady()) {
            \Fiber::suspend();
        }
        return $this->expect(!$this->process->hasTimedOut(), 'it does not end');
    }

    public function finish(): self
    {
        return $this->waitUntil(fn(): bool => false);
    }

    public function signal(int $number): self
    {
        $this->process->signal($number);
        return $this;
    }

    /** 128 + N after signal N. */
    public function status(): int
    {
        return $this->finish()->process->wait();
    }

    public function output(): string
    {
        return $this->process->output();
    }

    public function errors(): string
    {
        return $this->process->errors();
    }

    public function expect(bool $holds, string $complaint): self
    {
        return $holds ? $this : throw new Failure(sprintf(
            "%s\n  command: %s\n  stdout: %s\n  stderr: %s",
            $complaint,
            Process::shellLine($this->process->command),
            substr($this->output(), 0, 1500),
            substr($this->errors(), 0, 600),
        ));
    }

    public function expectEqual(mixed $actual, mixed $expected): self
    {
        $show = fn(mixed $value): string => json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE);
        return $this->expect($actual === $expected, "{$show($actual)} instead of {$show($expected)}");
    }

    /** It has ended so, and has printed each of the texts. */
    public function expectEnd(int $status, string ...$texts): self
    {
        $this->expect($this->status() === $status, "exit status {$this->status()}, not $status");
        foreach ($texts as $text) {
            $this->expect(str_contains($this->output(), $text), "the output lacks: $text");
        }
        return $this;
    }

    /** It has printed nothing but one line of complaint, which names the cause. */
    public function expectRefusal(string $cause): void
    {
        $this->expectEnd(2)->expectEqual($this->output(), '');
        $this->expect((bool) preg_match('/^tusk: .*\n$/D', $this->errors()), 'the complaint is not one line');
        $this->expect(str_contains($this->errors(), $cause), "the complaint lacks: $cause");
    }

    /** @return array<mixed> */
    public function json(int $status = 0): array
    {
        $value = json_decode($this->expectEnd($status)->output(), true);
        $this->expect(is_array($value), 'the output is not JSON');
        return $value;
    }
}
