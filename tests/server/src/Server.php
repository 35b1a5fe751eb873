<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** A master process and its workers: PHP-FPM for the system's PHP, and else php-cgi. */
final class Server
{
    public const FPM_VERSION = Builds::SYSTEM;
    private const FPM = '/usr/sbin/php-fpm' . Builds::SYSTEM;

    public readonly string $socket;
    private readonly bool $isFpm;
    private Process $master;

    /**
     * @param list<string> $options PHP's own
     * @param array<string, string> $environment
     * @param array<string, string> $pools for FPM: more pools of one worker each, with their lines of fpm.conf
     */
    public function __construct(
        private readonly string $version,
        private readonly Site $site,
        private readonly array $options,
        private readonly int $workerCount,
        private readonly int $maxRequests,
        private readonly array $environment,
        private readonly array $pools = [],
    ) {
        $this->socket = $site->path('socket');
        $this->isFpm = $version === self::FPM_VERSION;
        $this->launch();
    }

    public function socketOf(string $pool): string
    {
        return $this->site->path("$pool.socket");
    }

    public static function built(string $version, string $file): string
    {
        return Paths::build() . "/$version/$file";
    }

    /** @return list<int> */
    public function workers(): array
    {
        $workers = [];
        foreach (glob('/proc/[0-9]*/stat') as $file) {
            if (preg_match("/^(\d+) \(.*\) [^Z] {$this->master->id} /", (string) @file_get_contents($file), $match)) {
                $workers[] = (int) $match[1];
            }
        }
        return $workers;
    }

    public function kill(int $worker): void
    {
        Failure::unless(in_array($worker, $this->workers(), true), "$worker is no worker of this server");
        posix_kill($worker, SIGKILL);
        Failure::unlessEventually(fn(): bool => !in_array($worker, $this->workers(), true), 'a worker survives');
        $this->awaitWorkers();
    }

    public function reloadsGracefully(): bool
    {
        return $this->isFpm;
    }

    /** @param \Closure(): void $meanwhile */
    public function reload(\Closure $meanwhile): void
    {
        if (!$this->isFpm) {
            $this->stop();
            $this->launch();
            return;
        }
        $starts = fn(): int => substr_count($this->site->read('fpm.log'), 'ready to handle connections');
        $before = $starts();
        $this->master->signal(SIGUSR2);
        Failure::unlessEventually(function () use ($meanwhile, $starts, $before): bool {
            $meanwhile();
            return $starts() > $before;
        }, 'FPM does not come back');
        $this->awaitWorkers();
    }

    public function stop(): void
    {
        $this->master->kill();
    }

    private function launch(): void
    {
        @unlink($this->socket);
        $output = ['file', $this->site->path('output.log'), 'a'];
        $this->master = new Process(
            [...$this->command(), ...$this->options],
            new Limits(seconds: null),
            [1 => $output, 2 => $output],
            $this->environment + [
                'PHP_FCGI_CHILDREN' => (string) $this->workerCount,
                'PHP_FCGI_MAX_REQUESTS' => (string) $this->maxRequests,
            ],
        );
        $this->awaitWorkers();
    }

    private function awaitWorkers(): void
    {
        Failure::unlessEventually(function (): bool {
            Failure::unless($this->master->isRunning(), 'the server has ended');
            return file_exists($this->socket) && count($this->workers()) === $this->workerCount + count($this->pools);
        }, 'the workers do not start');
    }

    /** @return list<string> */
    private function command(): array
    {
        if (!$this->isFpm) {
            return [self::built($this->version, 'php-cgi'), '-b', $this->socket];
        }
        $others = '';
        foreach ($this->pools as $name => $lines) {
            $others .= "[$name]\nlisten = {$this->socketOf($name)}\npm = static\npm.max_children = 1\n$lines\n";
        }
        $this->site->write('fpm.conf', <<<INI
            error_log = {$this->site->path('fpm.log')}
            process_control_timeout = 60
            [test]
            listen = $this->socket
            catch_workers_output = yes
            pm = static
            pm.max_children = $this->workerCount
            pm.max_requests = $this->maxRequests
            $others
            INI);
        return [self::FPM, '--nodaemonize', '--allow-to-run-as-root', '--fpm-config', $this->site->path('fpm.conf')];
    }
}
