<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

use Tusk\Tests\Failure;

/** A running or finished command, and assertions on it. Waiting suspends the test. */
final class Process
{
    private const SECONDS = 120;

    public readonly int $id;
    /** 128 + N after signal N. */
    public readonly int $status;
    /** @var resource */
    private $process;
    /** @var array<int, resource> */
    private array $files;
    private float $deadline;

    /**
     * @param list<string> $command
     * @param array<string, string> $environment
     */
    public function __construct(private readonly array $command, string $input, string $directory, array $environment)
    {
        $this->files = [tmpfile(), tmpfile(), tmpfile()];
        file_put_contents($this->path(0), $input);
        $this->deadline = microtime(true) + self::SECONDS;
        $this->process = proc_open($command, $this->files, $pipes, $directory, $environment);
        $this->id = $this->poll()['pid'];
    }

    public function waitUntil(\Closure $isReady): self
    {
        while (!isset($this->status) && !$isReady()) {
            if (microtime(true) > $this->deadline) {
                $this->signal(SIGKILL);
                $this->expect(false, 'it does not end');
            }
            \Fiber::suspend();
            $this->poll();
        }
        return $this;
    }

    public function finish(): self
    {
        return $this->waitUntil(fn(): bool => false);
    }

    public function signal(int $number): self
    {
        proc_terminate($this->process, $number);
        return $this;
    }

    public function output(): string
    {
        return file_get_contents($this->path(1));
    }

    public function errors(): string
    {
        return file_get_contents($this->path(2));
    }

    public function expect(bool $holds, string $complaint): self
    {
        return $holds ? $this : throw new Failure(sprintf(
            "%s\n  command: %s\n  stdout: %s\n  stderr: %s",
            $complaint,
            implode(' ', array_map(escapeshellarg(...), $this->command)),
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
        $this->expect($this->status === $status, "exit status $this->status, not $status");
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

    /** @return array<string, mixed> */
    private function poll(): array
    {
        $state = proc_get_status($this->process);
        if (!$state['running']) {
            $this->status = $state['signaled'] ? 128 + $state['termsig'] : $state['exitcode'];
        }
        return $state;
    }

    private function path(int $descriptor): string
    {
        return stream_get_meta_data($this->files[$descriptor])['uri'];
    }
}
