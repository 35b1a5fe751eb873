<?php

declare(strict_types=1);

namespace Tusk\Generator\Fuzz;

use Tusk\FastCgi\Exchange;

/** A php-cgi that runs programs as requests, which saves a start-up for each. It is started when needed. */
final class Engine
{
    /** @var ?resource */
    private $process = null;

    /**
     * @param list<string> $command
     * @param string $prefix begins the names of its socket and its error file
     * @param array<string, string> $environment
     */
    public function __construct(
        private readonly array $command,
        private readonly string $prefix,
        private readonly int $requests,
        private readonly int $memoryCapMegabytes,
        private readonly array $environment = [],
    ) {
    }

    public function __destruct()
    {
        $this->stop();
    }

    /** The outcome holds the output of all requests. */
    public function run(string $file, float $seconds): Outcome
    {
        $this->process ??= $this->start();
        for ($output = '', $left = $this->requests; $left > 0; $left--) {
            $response = (new Exchange("$this->prefix.sock", $file))->response($seconds);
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
        if ($this->process !== null) {
            if (proc_get_status($this->process)['running']) {
                proc_terminate($this->process, SIGKILL);
            }
            proc_close($this->process);
            $this->process = null;
        }
    }

    /** Ends it as a server would, so that shutdown runs and coverage data gets written. */
    public function finish(): void
    {
        if ($this->process !== null) {
            proc_terminate($this->process);
            $this->awaitEnd();
            $this->stop();
        }
    }

    /** @return resource */
    private function start()
    {
        @unlink("$this->prefix.sock");
        // php-cgi accepts on its standard input, so there is no wait for it to listen.
        $listener = stream_socket_server("unix://$this->prefix.sock");
        $limits = ['--core=0', ...$this->memoryCapMegabytes ? ['--data=' . ($this->memoryCapMegabytes << 20)] : []];
        $process = proc_open(
            ['setpriv', '--pdeathsig=KILL', 'prlimit', ...$limits, ...$this->command],
            [$listener, ['file', "$this->prefix.errors", 'w'], ['redirect', 1]],
            $pipes,
            null,
            [...getenv(), 'PHP_FCGI_MAX_REQUESTS' => '0', 'PHP_FCGI_CHILDREN' => '0', ...$this->environment],
        );
        fclose($listener);
        return $process;
    }

    /** @return array{running: bool, signaled: bool, termsig: int, exitcode: int} */
    private function awaitEnd(): array
    {
        for ($polls = 0; ($status = proc_get_status($this->process))['running'] && $polls < 4000; $polls++) {
            usleep(500);
        }
        return $status;
    }

    private function causeOfDeath(): string
    {
        $status = $this->awaitEnd();
        $lastWords = implode(array_slice(file("$this->prefix.errors"), 0, 12));
        $cause = $status['signaled'] ? "signal $status[termsig]" : "exit status $status[exitcode]";
        return rtrim("$cause\n$lastWords");
    }
}
