<?php

declare(strict_types=1);

namespace Tusk\Process;

use RuntimeException;

/**
 * A child process, started without a shell. It leads a process group, which ends with it, with this object and with
 * this process. No wrapper stays in between, so `$id` is the command's own; the time limit is therefore enforced
 * here, by every method that waits for the process or asks about it.
 */
final class Process
{
    /** As `$streams`, or one of its values: keeps what is written for output() and errors(). */
    public const CAPTURED = [1 => self::CAPTURE, 2 => self::CAPTURE];
    public const CAPTURE = ['capture'];

    private const GRACE_SECONDS = 10;
    private const LONGEST_NAP_MICROSECONDS = 10_000;

    public readonly int $id;
    /** @var array<int, resource> this side of the streams that are pipes */
    public array $pipes = [];
    /** @var resource */
    private mixed $handle;
    /** @var array<int, resource> */
    private array $captures = [];
    private readonly float $deadline;
    private readonly int $owner;
    private ?int $status = null;
    private bool $timedOut = false;

    /**
     * @param non-empty-list<string> $command
     * @param array<int, resource|list<int|string>> $streams as for proc_open(); by default there is no input, and
     *     the output goes where this process's does
     * @param array<string, string> $environment is added to this process's
     */
    public function __construct(
        public readonly array $command,
        Limits $limits = new Limits(),
        array $streams = [],
        array $environment = [],
        ?string $directory = null,
    ) {
        self::exitOnInterrupt();
        foreach (array_keys($streams, self::CAPTURE, true) as $descriptor) {
            $streams[$descriptor] = $this->captures[$descriptor] = tmpfile();
        }
        $this->handle = proc_open(
            ['setsid', 'setpriv', '--pdeathsig=TERM', ...$limits->prefix(), ...$command],
            $streams + [0 => ['null']],
            $this->pipes,
            $directory,
            $environment + getenv(),
        ) ?: throw new RuntimeException("cannot start $command[0]");
        $this->deadline = self::now() + ($limits->seconds ?? INF);
        $this->owner = getmypid();
        $state = proc_get_status($this->handle);
        $this->id = $state['pid'];
        $this->note($state);
    }

    public function __destruct()
    {
        // A fork has a copy of this object, but the process is not its child.
        if (getmypid() === $this->owner) {
            $this->kill();
        }
    }

    /**
     * Runs a command to its end, and returns its output.
     *
     * @param non-empty-list<string> $command
     * @param array<string, string> $environment
     * @throws RuntimeException unless its exit status is 0
     */
    public static function outputOf(
        array $command,
        Limits $limits = new Limits(),
        array $environment = [],
        ?string $directory = null,
    ): string {
        $process = new self($command, $limits, self::CAPTURED, $environment, $directory);
        return $process->wait() === 0 ? $process->output() : throw new RuntimeException(
            rtrim("$command[0] {$process->ending()}\n" . substr($process->output() . $process->errors(), -2000)),
        );
    }

    /** Of all the children that have been waited for, and of theirs. */
    public static function cpuSecondsOfEnded(): float
    {
        $usage = getrusage(1);
        return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
            + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
    }

    /** @param list<string> $command */
    public static function shellLine(array $command): string
    {
        $quote = static fn (string $word): string
            => preg_match('~^[\w./=,:+-]+$~D', $word) ? $word : escapeshellarg($word);
        return implode(' ', array_map($quote, $command));
    }

    public function isRunning(): bool
    {
        $this->poll();
        if ($this->status === null && self::now() > $this->deadline) {
            $this->timedOut = true;
            $this->kill();
        }
        return $this->status === null;
    }

    /** @return int the exit status, or 128 + N after signal N */
    public function wait(): int
    {
        $this->endsWithin(INF);
        return $this->status;
    }

    public function endsWithin(float $seconds): bool
    {
        $end = self::now() + $seconds;
        for ($nap = 100; $this->isRunning() && self::now() < $end; $nap += $nap >> 2) {
            usleep($nap = min($nap, self::LONGEST_NAP_MICROSECONDS));
        }
        return $this->status !== null;
    }

    public function hasTimedOut(): bool
    {
        return $this->timedOut;
    }

    /** Waits for the end, and describes it. */
    public function ending(): string
    {
        $status = $this->wait();
        return match (true) {
            $this->timedOut => 'ran out of time',
            $status > 128 && $status <= 128 + SIGRTMAX => 'died of signal ' . ($status - 128),
            default => "ended with status $status",
        };
    }

    public function output(): string
    {
        return $this->captured(1);
    }

    public function errors(): string
    {
        return $this->captured(2);
    }

    /** @return ?string the next line from a pipe, or null if the process ends without one */
    public function readLine(int $descriptor): ?string
    {
        do {
            $wasRunning = $this->isRunning();
            [$readable, $none] = [[$this->pipes[$descriptor]], null];
            if (@stream_select($readable, $none, $none, $wasRunning ? 1 : 0)) {
                return ($line = fgets($this->pipes[$descriptor])) === false ? null : $line;
            }
        } while ($wasRunning);
        return null;
    }

    /** @param string $address such as unix:///run/a.sock or tcp://127.0.0.1:8000 */
    public function awaitListening(string $address): void
    {
        while (!@stream_socket_client($address)) {
            if ($this->endsWithin(0.02)) {
                throw new RuntimeException("nothing listens on $address: {$this->command[0]} {$this->ending()}");
            }
        }
    }

    public function signal(int $number): void
    {
        if ($this->isRunning()) {
            posix_kill($this->id, $number);
        }
    }

    /** Asks it to end, and kills it if it does not. */
    public function stop(): void
    {
        $this->signal(SIGTERM);
        $this->endsWithin(self::GRACE_SECONDS);
        $this->kill();
    }

    public function kill(): void
    {
        if ($this->status === null) {
            posix_kill($this->id, SIGKILL);
        }
        for ($this->poll(); $this->status === null; $this->poll()) {
            usleep(200);
        }
    }

    private function poll(): void
    {
        if ($this->status === null) {
            $this->note(proc_get_status($this->handle));
        }
    }

    /** @param array{running: bool, signaled: bool, termsig: int, exitcode: int} $state is told only once */
    private function note(array $state): void
    {
        if (!$state['running']) {
            $this->status = $state['signaled'] ? 128 + $state['termsig'] : $state['exitcode'];
            posix_kill(-$this->id, SIGKILL);
        }
    }

    private function captured(int $descriptor): string
    {
        // By name, because the process shares the open file's position.
        return file_get_contents(stream_get_meta_data($this->captures[$descriptor])['uri']);
    }

    /** Ctrl-C does not reach other process groups, but exit() runs the destructors that end them. */
    private static function exitOnInterrupt(): void
    {
        pcntl_async_signals(true);
        foreach ([SIGINT, SIGTERM] as $signal) {
            if (pcntl_signal_get_handler($signal) === SIG_DFL) {
                pcntl_signal($signal, static fn (): never => exit(128 + $signal), false);
            }
        }
    }

    private static function now(): float
    {
        return hrtime(true) / 1e9;
    }
}
