<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** A child process with a bounded life. */
final class Process
{
    /** @var array<int, resource> */
    public array $pipes = [];
    /** @var resource */
    private mixed $handle;

    /**
     * @param list<string> $command
     * @param array<int, list<string>> $streams
     * @param array<string, string> $environment
     */
    public function __construct(array $command, int $timeout, array $streams = [], array $environment = [])
    {
        $this->handle = proc_open(
            ['timeout', '--foreground', '--kill-after=10', (string) $timeout, ...$command],
            $streams + [0 => ['null']],
            $this->pipes,
            null,
            $environment + getenv(),
        );
        register_shutdown_function($this->stop(...));
    }

    /** @return resource a connection to a socket on which the process listens, or soon will */
    public function connect(string $socket, string $transport = 'unix'): mixed
    {
        while (!$stream = @stream_socket_client("$transport://$socket")) {
            if (!proc_get_status($this->handle)['running']) {
                throw new \RuntimeException("nothing listens on $socket: the server has ended");
            }
            usleep(20000);
        }
        return $stream;
    }

    public function wait(): int
    {
        return proc_close($this->handle);
    }

    public function stop(): void
    {
        if (!is_resource($this->handle)) {
            return;
        }
        if (proc_get_status($this->handle)['running']) {
            proc_terminate($this->handle);
        }
        $this->wait();
    }
}
