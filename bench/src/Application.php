<?php

declare(strict_types=1);

namespace Tusk\Bench;

use Tusk\Process\Process;

/** An application's instance in the scratch directory, with its database server if it has one. */
final class Application
{
    public readonly string $instance;
    /** @var array<string, mixed> */
    public readonly array $specification;
    private ?Process $service = null;

    public function __construct(Workload $workload, Options $options)
    {
        $this->instance = realpath($options->scratch) . "/$workload->name";
        $this->specification = $workload->specification();
        if (!is_file("$this->instance/ready")) {
            Process::outputOf(['rm', '-rf', $this->instance]);
            if ((new Process(["$workload->path/setup", $this->instance], $options->limits()))->wait() !== 0) {
                throw new \RuntimeException('setup failed');
            }
        }
        if (isset($this->specification['service'])) {
            $command = ["$workload->path/{$this->specification['service']}", $this->instance];
            $this->service = new Process($command, $options->limits());
            $this->service->awaitListening("unix://$this->instance/{$this->specification['socket']}");
        }
    }

    public function requestsAnIteration(): int
    {
        return count($this->specification['requests']) * ($this->specification['passes'] ?? 1);
    }

    public function iterationsFor(int $requests): int
    {
        return (int) ceil($requests / $this->requestsAnIteration());
    }

    public function stop(): void
    {
        $this->service?->stop();
    }
}
