<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\FastCgi\Exchange;
use Tusk\FastCgi\Request;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** A php-cgi that runs programs as requests, which saves a start-up for each. It is started when needed. */
final class Engine
{
    private const DYING_SECONDS = 2.0;

    private ?Process $process = null;

    /**
     * @param list<string> $command
     * @param string $prefix begins the name of its socket
     * @param array<string, string> $environment
     */
    public function __construct(
        private readonly array $command,
        private readonly string $prefix,
        private readonly int $memoryCapMegabytes,
        private readonly array $environment = [],
    ) {
    }

    /** The outcome holds the output of all requests. */
    public function run(string $file, int $requests, float $seconds): Outcome
    {
        $this->process ??= $this->start();
        for ($output = '', $number = 0; $number < $requests; $number++) {
            $request = new Request($file, "/?request=$number");
            $response = (new Exchange("$this->prefix.sock", $request))->response($seconds);
            $output .= $response->body;
            if (!$response->complete) {
                $outcome = $response->timedOut
                    ? new Outcome($output, Fault::Hang, "no end after $seconds s")
                    : new Outcome($output, Fault::Crash, $this->causeOfDeath());
                $this->stop();
                return $outcome;
            }
        }
        return new Outcome($output);
    }

    public function stop(): void
    {
        $this->process?->kill();
        $this->process = null;
    }

    /** Ends it as a server would, so that shutdown runs and coverage data gets written. */
    public function finish(): void
    {
        $this->process?->stop();
        $this->process = null;
    }

    private function start(): Process
    {
        @unlink("$this->prefix.sock");
        // php-cgi accepts on its standard input, so there is no wait for it to listen.
        $listener = stream_socket_server("unix://$this->prefix.sock");
        return new Process(
            $this->command,
            new Limits(null, $this->memoryCapMegabytes ?: null),
            [$listener, Process::CAPTURE, ['redirect', 1]],
            ['PHP_FCGI_MAX_REQUESTS' => '0', 'PHP_FCGI_CHILDREN' => '0', ...$this->environment],
        );
    }

    private function causeOfDeath(): string
    {
        $cause = $this->process->endsWithin(self::DYING_SECONDS) ? $this->process->ending() : 'hung up';
        $lastWords = array_slice(explode("\n", $this->process->output()), 0, 12);
        return rtrim(implode("\n", ["PHP $cause", ...$lastWords]));
    }
}
