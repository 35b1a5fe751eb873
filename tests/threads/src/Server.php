<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Server\Failure;
use Tusk\Tests\Server\Site;

/** A server with threads, which speaks HTTP and reloads on SIGUSR1. */
abstract class Server
{
    public const THREADS = 16;
    public const LOG = 'server.log';

    protected Site $site;
    protected Process $process;
    protected string $address;

    /** @param list<string> $settings */
    abstract public function start(Setup $setup, Site $site, array $settings): void;

    /** @return list<int> the processes that run PHP */
    abstract public function processes(): array;

    /** What the log says each time that PHP has started. */
    abstract protected function greeting(): string;

    /** @return resource */
    public function send(string $target): mixed
    {
        $connection = @stream_socket_client($this->address);
        Failure::unless($connection && @fwrite($connection, "GET /$target HTTP/1.0\r\n\r\n"), 'the server is gone');
        stream_set_timeout($connection, Failure::PATIENCE_SECONDS);
        return $connection;
    }

    /** @param resource $connection */
    public function receive(mixed $connection): string
    {
        for ($response = ''; !feof($connection); $response .= $bytes) {
            $bytes = @fread($connection, 1 << 16);
            Failure::unless($bytes !== false, 'a request hangs or is cut off');
        }
        return explode("\r\n\r\n", $response, 2)[1] ?? throw new Failure('a request gets no answer');
    }

    public function reload(): void
    {
        $this->signalAndAwait(SIGUSR1, $this->greeting());
    }

    public function stop(): void
    {
        $this->process->stop();
        $hasCrashed = str_contains($this->site->read(self::LOG), 'exit signal');
        Failure::unless($this->process->wait() === 0 && !$hasCrashed, 'the server has crashed');
    }

    /** @return string how it ended */
    public function kill(): string
    {
        if ($this->process->endsWithin(0.1)) {
            return "the server {$this->process->ending()}";
        }
        $this->process->kill();
        return 'the server was still running';
    }

    /**
     * @param non-empty-list<string> $command
     * @param array<string, string> $environment
     */
    protected function launch(array $command, array $environment): void
    {
        $log = ['file', $this->site->path(self::LOG), 'a'];
        $limits = new Limits(seconds: null, memoryMegabytes: null);
        $this->process = new Process($command, $limits, [1 => $log, 2 => $log], $environment);
        $this->process->awaitListening($this->address);
    }

    protected function signalAndAwait(int $signal, string $answer): void
    {
        $answers = fn(): int => substr_count($this->site->read(self::LOG), $answer);
        $before = $answers();
        $this->process->signal($signal);
        Failure::unlessEventually(function () use ($answers, $before): bool {
            Failure::unless($this->process->isRunning(), 'the server has ended');
            return $answers() > $before;
        }, "the server does not say '$answer'");
    }
}
