<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** An application behind nginx on a loopback port. */
final class WebServer
{
    private const STATUS_PATH = '/bench-status';

    private readonly string $directory;
    private readonly string $address;
    private readonly Pool $pool;
    private readonly Process $nginx;

    public function __construct(Contender $contender, private readonly Application $app, Limits $limits)
    {
        $this->directory = "$app->instance/web-$contender->label";
        is_dir($this->directory) || mkdir($this->directory);
        $this->address = stream_socket_get_name(stream_socket_server('tcp://127.0.0.1:0'), false);
        $this->pool = new Pool($contender, $app, $limits);
        $this->nginx = new Process(['/usr/sbin/nginx', '-e', 'stderr', '-c', $this->configureNginx()], $limits);
        $this->nginx->awaitListening("tcp://$this->address");
    }

    public function engine(): string
    {
        return json_decode($this->get(self::STATUS_PATH), true)['engine'] ?? 'none';
    }

    /** @return string a checksum of the last round's pages */
    public function visitAllPages(int $rounds): string
    {
        $pages = [];
        for ($round = 0; $round < $rounds; $round++) {
            foreach ($this->app->specification['requests'] as $uri => $text) {
                $pages[$uri] = preg_replace($this->app->specification['volatile'] ?? [], '', $this->get($uri));
                str_contains($pages[$uri], $text) || throw new RuntimeException("$uri lacks '$text'");
            }
        }
        return md5(implode($pages));
    }

    public function requestsPerSecond(int $seconds): float
    {
        $report = Process::outputOf([
            'wrk', '--threads=1', '--connections=' . 2 * $this->pool->workers, "--duration={$seconds}s",
            '--script=' . dirname(__DIR__) . '/workloads/support/pages.lua', "http://$this->address/", '--',
            ...array_keys($this->app->specification['requests']),
        ]);
        if (preg_match('/Non-2xx|Socket errors/', $report) || !preg_match('~Requests/sec:\s*(\S+)~', $report, $rate)) {
            throw new RuntimeException("wrk says:\n$report");
        }
        // This waits behind the requests that wrk has abandoned, which would slow the next server down.
        $this->visitAllPages(1);
        return (float) $rate[1];
    }

    public function stop(): void
    {
        $this->nginx->stop();
        $this->pool->stop();
    }

    private function get(string $uri): string
    {
        $context = stream_context_create(['http' => ['follow_location' => 0]]);
        return @file_get_contents("http://$this->address$uri", context: $context)
            ?: throw new RuntimeException("$uri: " . ($http_response_header[0] ?? 'no answer'));
    }

    private function configureNginx(): string
    {
        $support = dirname(__DIR__) . '/workloads/support';
        $script = $this->app->specification['script'];
        $status = self::STATUS_PATH;
        $scratch = implode(' ', array_map(
            fn(string $kind): string => "{$kind}_temp_path \"$this->directory/$kind\";",
            ['client_body', 'fastcgi', 'proxy', 'scgi', 'uwsgi'],
        ));
        return $this->write('nginx.conf', <<<CONF
            daemon off;
            master_process off;
            pid "$this->directory/nginx.pid";
            events {}
            http {
                access_log off;
                $scratch
                server {
                    listen $this->address;
                    fastcgi_buffers 64 16k;
                    location = $status {
                        fastcgi_pass "unix:{$this->pool->socket}";
                        fastcgi_param REQUEST_METHOD GET;
                        fastcgi_param SCRIPT_FILENAME "$support/status.php";
                    }
                    location / {
                        fastcgi_pass "unix:{$this->pool->socket}";
                        fastcgi_param REQUEST_METHOD GET;
                        fastcgi_param SCRIPT_FILENAME "{$this->app->instance}/www/$script";
                        fastcgi_param SCRIPT_NAME /$script;
                        fastcgi_param REQUEST_URI \$request_uri;
                        fastcgi_param QUERY_STRING \$query_string;
                        fastcgi_param SERVER_PROTOCOL HTTP/1.1;
                        fastcgi_param SERVER_NAME bench.invalid;
                        fastcgi_param SERVER_PORT 80;
                        fastcgi_param HTTP_HOST bench.invalid;
                        fastcgi_param REMOTE_ADDR \$remote_addr;
                    }
                }
            }
            CONF);
    }

    private function write(string $name, string $text): string
    {
        file_put_contents("$this->directory/$name", "$text\n");
        return "$this->directory/$name";
    }
}
