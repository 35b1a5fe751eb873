<?php

declare(strict_types=1);

namespace Tusk\Tests\Server;

use Tusk\FastCgi\Exchange;
use Tusk\FastCgi\Request;
use Tusk\FastCgi\Response;
use Tusk\Tests\Corpus\Web\Application;
use Tusk\Tests\Corpus\Web\Instance;

/** The corpus's applications on one pool, through deployments, resets, kills and switching off and on. */
final class ApplicationSoak
{
    private const WORKERS = 4;
    private const REQUESTS_BETWEEN_EVENTS = 200;
    private const EVENTS = [
        'deploy', 'kill', 'deploy', 'disable', 'enable', 'deploy', 'kill', 'deploy', 'deploy', 'deploy', 'reset',
    ];
    private const EXTENSIONS = [
        'pdo', 'pdo_sqlite', 'mysqlnd', 'mysqli', 'mbstring', 'intl', 'xml', 'dom', 'simplexml', 'xmlwriter', 'ctype',
        'tokenizer', 'iconv', 'gettext', 'posix', 'fileinfo', 'ffi',
    ];
    private const SETTINGS = [
        'include_path=.:/usr/share/php', 'date.timezone=UTC', 'display_errors=0', 'log_errors=0', 'allow_url_fopen=0',
        'opcache.memory_consumption=1024', 'opcache.max_accelerated_files=100000', 'opcache.revalidate_freq=60',
        'opcache.interned_strings_buffer=64', 'realpath_cache_size=4M', 'ffi.enable=1',
    ];
    /** Opcache compiles every file anew, so that all of Tusk's code is dead. */
    private const DEPLOY = '<?php foreach (opcache_get_status()["scripts"] as $key => $_) opcache_invalidate($key, 1);';
    /**
     * How much a worker uses of the engine's table of run-time pointers. That grows with every file that opcache
     * stores, also without Tusk, and only the worker that does a restart begins again. No table ever shrinks.
     */
    private const POINTER_TABLE = '<?php echo FFI::cdef("long zend_map_ptr_new(void);")->zend_map_ptr_new();';

    /** @var list<array{Application, Request, string}> with a text that the page must have */
    private array $requests = [];
    /** @var array<int, string> */
    private array $pages = [];
    /** @var array<string, int> */
    private array $events = [];

    public function add(Application $application, Instance $instance): void
    {
        foreach ($application->specification['requests'] as $uri => $text) {
            $script = $instance->scriptFor(strtok($uri, '?'));
            $root = $instance->documentRoot();
            $variables = ['DOCUMENT_ROOT' => $root, 'SCRIPT_NAME' => $script];
            $request = new Request($root . $script, $uri, 'GET', ['Host' => Application::HOST], '', $variables);
            $this->requests[] = [$application, $request, $text];
        }
    }

    /** Pages may follow the clock, so a pool without Tusk runs all the while, and is asked if one has changed. */
    public function run(int $seconds, float $mostPerSecond): void
    {
        $settings = [...preg_replace('/^/', 'extension=', self::EXTENSIONS), ...self::SETTINGS];
        Pool::play(Server::FPM_VERSION, function (Pool $plain) use ($settings, $seconds, $mostPerSecond): void {
            if ($plain->tusk !== null) {
                return;
            }
            $plain->start($settings);
            Pool::play(Server::FPM_VERSION, function (Pool $pool) use ($plain, $settings, $seconds, $mostPerSecond) {
                if ($pool->tusk !== null) {
                    $own = [...TuskSteps::DEFAULTS, 'tusk.cache_size=32M', 'tusk.log='];
                    $pool->start([...$settings, ...$own], self::WORKERS);
                    $pool->site->write('admin/deploy.php', self::DEPLOY);
                    $pool->site->write('admin/pointers.php', self::POINTER_TABLE);
                    $this->soak($pool, $plain, $seconds, $mostPerSecond);
                }
            });
        });
    }

    private function soak(Pool $pool, Pool $plain, int $seconds, float $mostPerSecond): void
    {
        [$start, $samples, $lost, $tableBytes] = [microtime(true), [], 0, 0];
        $survivor = $pool->server->workers()[0];
        for ($sent = 0; microtime(true) < $start + $seconds;) {
            $open = [];
            foreach (range(1, 2 * self::WORKERS) as $_) {
                $index = mt_rand(0, count($this->requests) - 1);
                $open[] = [$index, $pool->sendRequest($this->requests[$index][1])];
            }
            $sent += count($open);
            $event = $sent % self::REQUESTS_BETWEEN_EVENTS === 0 ? $this->disturb($pool, $survivor) : null;
            $cut = count(array_filter($open, fn(array $each): bool => !$this->isAnswered($pool, $plain, ...$each)));
            Failure::unless($cut <= ($event === 'kill' ? 1 : 0), 'a worker has died');
            $lost += $cut;
            if ($event !== null) {
                $tableBytes = max($tableBytes, (int) $pool->fetch('admin/pointers.php'));
                $samples[] = MemorySample::take($pool, $tableBytes);
            }
            usleep((int) max(0, 1e6 * ($start + $sent / $mostPerSecond - microtime(true))));
        }
        $status = $pool->tusk->status();
        echo "$sent requests, of which $lost were killed; ", http_build_query($this->events, '', ', '),
            "; {$status['reclaims']} reclaims, {$status['translations']['optimized']} translations, ",
            "{$status['failed_translations']} given up\n";
        Failure::unless($status['translations']['optimized'] > 0 && !$status['crash_count'], json_encode($status));
        Failure::unless(!$status['failed_translations'], 'the compiler has given up');
        // The cache fills and empties by turns, within its size.
        echo MemorySample::expectLevel($samples, ['workerBytes']), ", beyond the engine's $tableBytes\n";
    }

    /** The survivor lives through the whole soak, so that a leak in it would show. */
    private function disturb(Pool $pool, int $survivor): string
    {
        $event = self::EVENTS[array_sum($this->events) % count(self::EVENTS)];
        $this->events[$event] = ($this->events[$event] ?? 0) + 1;
        match ($event) {
            'deploy', 'reset' => $pool->fetch("admin/$event.php"),
            'disable', 'enable' => Failure::unless($pool->tusk->call($event), "cannot $event"),
            'kill' => $pool->kill(min(array_diff($pool->server->workers(), [$survivor]))),
        };
        return $event;
    }

    private function isAnswered(Pool $pool, Pool $plain, int $index, Exchange $exchange): bool
    {
        [$application, $request, $text] = $this->requests[$index];
        $pageOf = fn(Response $response): string => $application->masked("{$response->status()}\n$response->body");
        $response = $pool->await($exchange);
        if (!$response->complete) {
            return false;
        }
        $page = $pageOf($response);
        if ($page !== ($this->pages[$index] ?? null)) {
            $expected = $this->pages[$index] = $pageOf($plain->await($plain->sendRequest($request)));
            $at = max(0, strspn($page ^ $expected, "\0") - 100);
            Failure::unless($page === $expected && str_contains($response->body, $text), "$application->name "
                . "$request->uri is\n" . substr($page, $at, 300) . "\nand not\n" . substr($expected, $at, 300));
        }
        return true;
    }
}
