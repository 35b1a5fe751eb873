<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\FastCgi\Exchange;
use Tusk\FastCgi\Request;
use Tusk\Paths\Builds;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** A worker for each core, on a unix socket: FPM for the system's PHP, and php-cgi with children for the others. */
final class Pool
{
    public readonly string $socket;
    public readonly int $workers;
    private readonly Process $master;

    public function __construct(Contender $contender, private readonly Application $app, Limits $limits)
    {
        $this->socket = "$app->instance/pool-$contender->label.sock";
        $this->workers = (int) Process::outputOf(['nproc']);
        $command = $contender->version !== Builds::SYSTEM ? [...$contender->command('php-cgi'), '-b', $this->socket] : [
            '/usr/sbin/php-fpm' . Builds::SYSTEM, '--nodaemonize', '--allow-to-run-as-root',
            '--fpm-config', $this->configureFpm(), ...$contender->settings(),
        ];
        $environment = ['PHP_FCGI_CHILDREN' => (string) $this->workers, 'PHP_FCGI_MAX_REQUESTS' => '0'];
        $this->master = new Process($command, $limits, environment: $environment);
        $this->master->awaitListening("unix://$this->socket");
    }

    public function engine(): string
    {
        $request = new Request(dirname(__DIR__) . '/workloads/support/status.php');
        return json_decode((new Exchange($this->socket, $request))->response(10)->body, true)['engine'] ?? 'none';
    }

    /**
     * Keeps every worker busy until all are answered.
     *
     * @param list<string> $uris
     * @return list<float> the milliseconds that each has taken
     */
    public function serve(array $uris): array
    {
        ['script' => $script, 'requests' => $texts] = $this->app->specification;
        [$open, $starts, $latencies, $next] = [[], [], [], 0];
        while (count($latencies) < count($uris)) {
            for (; count($open) < $this->workers && $next < count($uris); $next++) {
                $starts[$next] = hrtime(true);
                $request = new Request("{$this->app->instance}/www/$script", $uris[$next], headers: [
                    'Host' => 'bench.invalid',
                ]);
                $open[$next] = new Exchange($this->socket, $request);
            }
            $this->master->isRunning() || throw new RuntimeException("the pool {$this->master->ending()}");
            Exchange::advance($open, 1);
            foreach (array_filter($open, fn(Exchange $each): bool => $each->isOver()) as $number => $exchange) {
                $latencies[] = (hrtime(true) - $starts[$number]) / 1e6;
                $text = $texts[$uris[$number]];
                str_contains($exchange->response(0)->body, $text)
                    || throw new RuntimeException("$uris[$number] lacks '$text'");
                unset($open[$number]);
            }
        }
        return $latencies;
    }

    /** Of the workers, with what they do after a response. */
    public function cpuMilliseconds(): float
    {
        $id = $this->master->id;
        $children = explode(' ', trim(file_get_contents("/proc/$id/task/$id/children")));
        $nanoseconds = fn(string $child): int => (int) file_get_contents("/proc/$child/schedstat");
        return array_sum(array_map($nanoseconds, $children)) / 1e6;
    }

    public function stop(): void
    {
        $this->master->stop();
        @unlink($this->socket);
    }

    private function configureFpm(): string
    {
        file_put_contents("$this->socket.conf", <<<INI
            error_log = "$this->socket.log"
            [bench]
            listen = "$this->socket"
            pm = static
            pm.max_children = $this->workers

            INI);
        return "$this->socket.conf";
    }
}
