<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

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
            $options->limits(),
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
        fclose($this->process->pipes[self::QUESTIONS]); // Upon which the worker ends.
        $this->process->wait();
    }

    private function ask(string $question): mixed
    {
        @fwrite($this->process->pipes[self::QUESTIONS], "$question\n");
        return json_decode((string) $this->process->readLine(self::ANSWERS))
            ?? throw new \RuntimeException("{$this->contender->label} crashed, threw or timed out");
    }
}
