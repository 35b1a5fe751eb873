<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** Runs a kernel or a library workload in the PHP CLI. */
final class ScriptRunner implements Runner
{
    private const QUESTIONS = 3;
    private const ANSWERS = 4;

    private Process $process;

    public function __construct(private readonly Contender $contender, Workload $workload, Options $options)
    {
        $this->process = new Process(
            [...$contender->command('php'), dirname(__DIR__) . '/workloads/support/worker.php', $workload->path],
            $options->timeout,
            [self::QUESTIONS => ['pipe', 'r'], self::ANSWERS => ['pipe', 'w']],
            ['WORKLOAD_SCRATCH' => realpath($options->scratch)],
        );
    }

    public function engine(): string
    {
        return $this->ask('engine');
    }

    public function iterate(): array
    {
        return $this->ask('iterate');
    }

    public function stop(): void
    {
        $this->process->wait(); // Closes the pipes, upon which the worker ends.
    }

    private function ask(string $question): mixed
    {
        @fwrite($this->process->pipes[self::QUESTIONS], "$question\n");
        return json_decode((string) fgets($this->process->pipes[self::ANSWERS]))
            ?? throw new \RuntimeException("{$this->contender->label} crashed, threw or timed out");
    }
}
