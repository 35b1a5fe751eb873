<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

/** What a run has found so far. */
final class Tally
{
    public int $passed = 0;
    public int $failed = 0;
    /** Programs that the interpreter itself does not run soundly to their end. */
    public int $skipped = 0;
    /** @var array<string, int> */
    public array $translations = ['live' => 0, 'profile' => 0, 'optimized' => 0];
    public int $requests = 0;
    public int $requestsInCompiledCode = 0;

    public function readLog(string $log): void
    {
        foreach (array_keys($this->translations) as $kind) {
            $this->translations[$kind] += preg_match_all("/^$kind /m", $log);
        }
        $this->requestsInCompiledCode += preg_match_all('/^entered [1-9]/m', $log);
    }

    public function add(self $other): void
    {
        foreach (['passed', 'failed', 'skipped', 'requests', 'requestsInCompiledCode'] as $count) {
            $this->$count += $other->$count;
        }
        foreach ($other->translations as $kind => $count) {
            $this->translations[$kind] += $count;
        }
    }

    public function summary(): string
    {
        ['live' => $live, 'profile' => $profile, 'optimized' => $optimized] = $this->translations;
        return "translations: $live live, $profile profile, $optimized optimized; "
            . "$this->requestsInCompiledCode of $this->requests requests entered compiled code\n"
            . "$this->skipped skipped, which the interpreter does not run soundly\n"
            . "$this->passed passed, $this->failed failed\n";
    }
}
