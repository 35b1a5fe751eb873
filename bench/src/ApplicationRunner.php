<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;
use Tusk\FastCgi\Client;
use Tusk\FastCgi\Request;
use Tusk\FastCgi\Response;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** Sends an application's requests to one php-cgi process, over a unix socket. */
final class ApplicationRunner implements Runner
{
    private readonly Process $process;
    private readonly string $socket;
    private readonly Client $client;

    public function __construct(
        private readonly Contender $contender,
        private readonly Application $app,
        Limits $limits,
    ) {
        $this->socket = "$app->instance/cgi-" . bin2hex(random_bytes(4)) . '.sock';
        $this->process = new Process(
            [...$contender->command('php-cgi'), '-b', $this->socket],
            $limits,
            environment: ['PHP_FCGI_CHILDREN' => '0', 'PHP_FCGI_MAX_REQUESTS' => '0'],
        );
        $this->process->awaitListening("unix://$this->socket");
        $this->client = new Client($this->socket, $limits->seconds, ['Host' => 'bench.invalid']);
    }

    public function engine(): string
    {
        return $this->status()['engine'];
    }

    public function iterate(): array
    {
        $specification = $this->app->specification;
        $script = "{$this->app->instance}/www/{$specification['script']}";
        $pages = [];
        $start = $this->status()['cpu'];
        for ($pass = 0; $pass < ($specification['passes'] ?? 1); $pass++) {
            foreach (array_keys($specification['requests']) as $uri) {
                $pages[] = [$uri, $this->request($script, $uri)];
            }
        }
        return [$this->status()['cpu'] - $start, $this->checksum($pages)];
    }

    /** @return array{cpu: float, engine: string, tusk: ?array<string, mixed>} */
    public function status(): array
    {
        return json_decode($this->request(dirname(__DIR__) . '/workloads/support/status.php', '/')->body, true)
            ?? throw new RuntimeException("{$this->contender->label} did not report its status");
    }

    public function saveProfile(string $path): void
    {
        $script = dirname(__DIR__) . '/workloads/support/save.php';
        if ($this->request($script, '/?' . rawurlencode($path))->body !== 'saved') {
            throw new RuntimeException("{$this->contender->label} did not save its profile");
        }
    }

    public function stop(): void
    {
        $this->process->stop();
        @unlink($this->socket);
    }

    /** @param list<array{string, Response}> $pages with their addresses */
    private function checksum(array $pages): string
    {
        $label = $this->contender->label;
        $hash = hash_init('md5');
        foreach ($pages as $number => [$uri, $response]) {
            $stable = preg_replace($this->app->specification['volatile'] ?? [], '', $response->body);
            // Kept so that a wrong checksum can be looked into with diff.
            file_put_contents("{$this->app->instance}/page-$number-$label.txt", $stable);
            $text = $this->app->specification['requests'][$uri];
            if ($response->status() !== 200) {
                throw new RuntimeException("$label: $uri: status {$response->status()}");
            }
            if (!str_contains($response->body, $text)) {
                throw new RuntimeException("$label: $uri: the page lacks '$text'");
            }
            hash_update($hash, $stable);
        }
        return hash_final($hash);
    }

    private function request(string $script, string $uri): Response
    {
        $response = $this->client->send(new Request($script, $uri));
        fwrite(STDERR, $response->errors);
        return $response->complete
            ? $response
            : throw new RuntimeException("{$this->contender->label} crashed or timed out in $uri");
    }
}
