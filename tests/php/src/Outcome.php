<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** What a finished process left, and assertions on it. */
final class Outcome
{
    private const EXCERPT_BYTES = 600;

    public function __construct(
        private readonly string $command,
        public readonly int $status,
        public readonly string $stdout,
        public readonly string $stderr,
        public readonly TranslationLog $log,
    ) {
    }

    /** @throws Failure with the command that repeats the run */
    public function expect(bool $holds, string $complaint): void
    {
        if (!$holds) {
            $stderr = $this->stderr === '' ? '' : "\n  stderr: " . self::excerpt($this->stderr);
            throw new Failure("$complaint$stderr\n  command: $this->command");
        }
    }

    public function expectStatus(int $status): void
    {
        $this->expect(
            $this->status === $status,
            "exit status $this->status, not $status; the output ends: " . self::excerpt(substr($this->stdout, -300)),
        );
    }

    public function expectSameAs(self $reference): void
    {
        $this->expectStatus($reference->status);
        if ($this->stdout === $reference->stdout) {
            return;
        }
        $line = substr_count($this->stdout, "\n", 0, strspn($this->stdout ^ $reference->stdout, "\0"));
        $show = fn(self $outcome): string => self::excerpt(explode("\n", $outcome->stdout)[$line]);
        $this->expect(false, sprintf(
            "line %d of the output differs\n  expected: %s\n  actual:   %s",
            $line + 1,
            $show($reference),
            $show($this),
        ));
    }

    /** For a program that prints where things lie in memory. */
    public function withoutAddresses(): self
    {
        $stdout = preg_replace('/\b0x[0-9a-f]{8,}\b/', 'ADDRESS', $this->stdout);
        return new self($this->command, $this->status, $stdout, $this->stderr, $this->log);
    }

    /** @return array<string, mixed> the JSON that a fixture prints as its last line */
    public function report(int $status = 0): array
    {
        $this->expectStatus($status);
        $report = json_decode((string) strrchr("\n" . rtrim($this->stdout), "\n"), true);
        $this->expect(is_array($report), 'no report in the output: ' . self::excerpt($this->stdout));
        return $report;
    }

    private static function excerpt(string $text): string
    {
        return addcslashes(substr(rtrim($text), 0, self::EXCERPT_BYTES), "\0..\11\13..\37\177..\377");
    }
}
