<?php

declare(strict_types=1);

namespace Tusk\Bench;

use RuntimeException;

/** Sends an application's requests to one php-cgi process, over a unix socket. */
final class ApplicationRunner implements Runner
{
    private Process $process;
    private string $socket;

    public function __construct(private readonly Contender $contender, private readonly Application $app, int $timeout)
    {
        $this->socket = "$app->instance/cgi-" . bin2hex(random_bytes(4)) . '.sock';
        $this->process = new Process(
            [...$contender->command('php-cgi'), '-b', $this->socket],
            $timeout,
            environment: ['PHP_FCGI_CHILDREN' => '0', 'PHP_FCGI_MAX_REQUESTS' => '0'],
        );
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
                $pages[] = [$uri, ...$this->request($script, $uri)];
            }
        }
        return [$this->status()['cpu'] - $start, $this->checksum($pages)];
    }

    /** @return array{cpu: float, engine: string, tusk: ?array<string, mixed>} */
    public function status(): array
    {
        return json_decode($this->request(dirname(__DIR__) . '/workloads/support/status.php', '/')[1], true)
            ?? throw new RuntimeException("{$this->contender->label} did not report its status");
    }

    public function saveProfile(string $path): void
    {
        $script = dirname(__DIR__) . '/workloads/support/save.php';
        if ($this->request($script, '/?' . rawurlencode($path))[1] !== 'saved') {
            throw new RuntimeException("{$this->contender->label} did not save its profile");
        }
    }

    public function stop(): void
    {
        $this->process->stop();
        @unlink($this->socket);
    }

    /** @param list<array{string, string, string}> $pages address, headers and body of each */
    private function checksum(array $pages): string
    {
        $label = $this->contender->label;
        $hash = hash_init('md5');
        foreach ($pages as $number => [$uri, $headers, $body]) {
            $stable = preg_replace($this->app->specification['volatile'] ?? [], '', $body);
            // Kept so that a wrong checksum can be looked into with diff.
            file_put_contents("{$this->app->instance}/page-$number-$label.txt", $stable);
            $text = $this->app->specification['requests'][$uri];
            if (preg_match('/^Status: (?!200).*\S/mi', $headers, $status) || !str_contains($body, $text)) {
                throw new RuntimeException("$label: $uri: " . ($status[0] ?? "the page lacks '$text'"));
            }
            hash_update($hash, $stable);
        }
        return hash_final($hash);
    }

    /** @return array{string, string} headers and body */
    private function request(string $script, string $uri): array
    {
        return FastCgi::get($this->process->connect($this->socket), $script, $uri)
            ?? throw new RuntimeException("{$this->contender->label} crashed or timed out in $uri");
    }
}
