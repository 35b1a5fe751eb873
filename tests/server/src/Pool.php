<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\FastCgi\Exchange;
use Tusk\FastCgi\Request;
use Tusk\FastCgi\Response;
use Tusk\Paths\Builds;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/**
 * What a scenario works with. Each is played twice, without Tusk and with it, and all that get(), expect() and
 * runScript() return must be the same both times. Steps that go through `$pool->tusk?->` belong to the second play.
 */
final class Pool
{
    private const SETTINGS = [
        'display_errors=1', 'display_startup_errors=0', 'log_errors=1', 'html_errors=0', 'error_reporting=-1',
        'memory_limit=256M', 'cgi.force_redirect=0', 'fatal_error_backtraces=0', 'realpath_cache_size=0',
        'opcache.enable_cli=1', 'opcache.file_update_protection=0', 'opcache.revalidate_freq=0',
        'opcache.revalidate_path=1', 'opcache.preload_user=root',
    ];

    public readonly ?TuskSteps $tusk;
    public ?Server $server = null;
    /** @var list<string> */
    private array $transcript = [];
    /** @var array<Exchange> */
    private array $open = [];
    /** @var list<int>|null those that must still be there at the end */
    private ?array $lastingWorkers = null;
    private bool $allowsCrashes = false;

    private function __construct(public readonly string $version, public readonly Site $site, bool $withTusk)
    {
        $this->tusk = $withTusk ? new TuskSteps($this) : null;
    }

    /** @param \Closure(self): void $scenario */
    public static function play(string $version, \Closure $scenario): void
    {
        $directory = sys_get_temp_dir() . '/tusk-server-' . bin2hex(random_bytes(6));
        [$expected, $actual] = array_map(
            fn(bool $withTusk): array => (new self($version, new Site($directory), $withTusk))->perform($scenario),
            [false, true],
        );
        foreach ($expected as $step => $page) {
            Failure::unless($actual[$step] === $page, "the interpreter gives\n$page\nbut Tusk gives\n$actual[$step]");
        }
    }

    /**
     * @param list<string> $settings
     * @param array<string, string> $environment
     * @param array<string, string> $pools as Server takes them; the address "NAME:index.php" then asks that one
     */
    public function start(
        array $settings = [],
        int $workers = 1,
        int $maxRequests = 0,
        array $environment = [],
        array $pools = [],
    ): void {
        $this->stop();
        $options = $this->options($settings);
        $this->server = new Server($this->version, $this->site, $options, $workers, $maxRequests, $environment, $pools);
        $this->lastingWorkers = $maxRequests === 0 ? $this->server->workers() : null;
    }

    public function kill(int $worker): void
    {
        $this->server->kill($worker);
        $this->lastingWorkers = $this->lastingWorkers ? array_diff($this->lastingWorkers, [$worker]) : null;
    }

    public function allowCrashes(): void
    {
        $this->allowsCrashes = true;
    }

    public function reload(): void
    {
        $this->checkWorkers();
        $this->server->reload(fn() => Exchange::advance($this->open, 0));
        $this->lastingWorkers = $this->server->workers();
    }

    public function send(string $address): Exchange
    {
        $socket = $this->server->socket;
        if (preg_match('/^(\w+):(.*)/', $address, $match)) {
            [$socket, $address] = [$this->server->socketOf($match[1]), $match[2]];
        }
        // An absolute path is for a pool in a chroot.
        $script = explode('?', $address)[0];
        $request = new Request($script[0] === '/' ? $script : $this->site->path($script), '/' . ltrim($address, '/'));
        return $this->sendRequest($request, $socket);
    }

    public function sendRequest(Request $request, ?string $socket = null): Exchange
    {
        return $this->open[] = new Exchange($socket ?? $this->server->socket, $request);
    }

    /** A worker is busy until its client has read to the end, so this reads for all clients. */
    public function await(Exchange $exchange): Response
    {
        $deadline = time() + Failure::PATIENCE_SECONDS;
        while (!$exchange->isOver()) {
            Failure::unless(time() < $deadline, 'a request hangs');
            Exchange::advance($this->open, 1);
        }
        $this->open = array_filter($this->open, fn(Exchange $each): bool => !$each->isOver());
        return $exchange->response(0);
    }

    public function receive(Exchange $exchange): string
    {
        $response = $this->await($exchange);
        Failure::unless($response->complete, 'a worker died in a request');
        return $response->body;
    }

    /** For pages that may differ between the two plays. */
    public function fetch(string $address): string
    {
        return $this->receive($this->send($address));
    }

    public function get(string $address): string
    {
        return $this->note($this->fetch($address));
    }

    public function expect(string $address, string $text): string
    {
        $page = $this->get($address);
        Failure::unless(str_contains($page, $text), "$address lacks '$text':\n$page");
        return $page;
    }

    /** Sends a request to a page that waits for the file "go" once it has printed "waiting". */
    public function hold(string $address): Exchange
    {
        @unlink($this->site->path('go'));
        $exchange = $this->send($address);
        Failure::unlessEventually(function () use ($exchange): bool {
            Exchange::advance([$exchange], 1);
            return str_contains($exchange->response(0)->body, 'waiting');
        }, "$address does not get as far as waiting");
        return $exchange;
    }

    public function release(Exchange $exchange): string
    {
        $this->site->write('go', '');
        return $this->note($this->receive($exchange));
    }

    /**
     * Runs a script on the command line.
     *
     * @param list<string> $settings
     * @param list<string> $arguments
     */
    public function runScript(string $script, array $settings = [], array $arguments = []): string
    {
        $process = new Process(
            [Server::built($this->version, 'php'), ...$this->options($settings), $this->site->path($script),
                ...$arguments],
            new Limits(Failure::PATIENCE_SECONDS),
            [1 => Process::CAPTURE, 2 => ['file', $this->site->path('output.log'), 'a']],
        );
        $status = $process->wait();
        $output = $process->output();
        Failure::unless($status === 0, "$script ends with status $status:\n$output");
        return $this->note($output);
    }

    public function note(string $text): string
    {
        return $this->transcript[] = $text;
    }

    /**
     * @param \Closure(self): void $scenario
     * @return list<string>
     */
    private function perform(\Closure $scenario): array
    {
        try {
            $scenario($this);
            $this->stop();
            return $this->transcript;
        } catch (Failure $failure) {
            $logs = substr($this->site->read('output.log') . $this->site->read('fpm.log'), -1500);
            throw new Failure(($this->tusk ? '' : 'without Tusk, ') . "{$failure->getMessage()}\n$logs");
        } finally {
            $this->server?->stop();
            $this->site->remove();
        }
    }

    private function stop(): void
    {
        if ($this->server !== null) {
            $this->checkWorkers();
            $this->server->stop();
            $this->server = null;
        }
    }

    private function checkWorkers(): void
    {
        $isGone = array_diff($this->lastingWorkers ?? [], $this->server->workers()) !== [];
        $hasCrashed = preg_match('/exited on signal (?!9 )/', $this->site->read('fpm.log'));
        Failure::unless($this->allowsCrashes || (!$isGone && !$hasCrashed), 'a worker has died');
    }

    /**
     * @param list<string> $settings
     * @return list<string>
     */
    private function options(array $settings): array
    {
        $all = [
            ...Builds::opcacheWithoutIni($this->version),
            ...self::SETTINGS,
            "error_log={$this->site->path('php.log')}",
            ...($this->tusk?->settings() ?? []),
            ...$settings,
        ];
        return ['-n', ...array_merge(...array_map(fn(string $setting): array => ['-d', $setting], $all))];
    }
}
