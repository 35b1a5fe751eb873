<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Failure;
use Tusk\Tests\Server\Site;

/** What a scenario works with: the application, one server, and the interpreter's pages to compare with. */
final class Stage
{
    public const SETTINGS = [
        'display_errors=1', 'display_startup_errors=0', 'log_errors=1', 'html_errors=0', 'error_reporting=-1',
        'max_execution_time=0', 'pcre.jit=0', 'opcache.file_update_protection=0', 'opcache.revalidate_freq=0',
    ];
    public const QUICK = ['tusk.threshold=2', 'tusk.optimize_threshold=20', 'tusk.retranslate_after=100'];
    private const CLIENTS = 2 * Server::THREADS;
    private const WARMING_LIMIT = 3000;

    /** @var array<int, array<string, list<string>>> by edition, page and variant */
    private static array $oracle = [];

    public readonly Application $application;
    public Server $server;
    /** @var list<array{resource, string, int, int}> connection, page, variant, and the place in the history */
    private array $open = [];

    private function __construct(public readonly Setup $setup, public readonly Site $site)
    {
        $this->application = new Application($site);
        $site->write('tusk.log', '');
    }

    /** @param \Closure(self): void $scenario */
    public static function play(Setup $setup, \Closure $scenario): void
    {
        if (self::$oracle === []) {
            $interpreter = new Setup($setup->programs, false, $setup->sanitizer);
            self::perform($interpreter, fn(self $stage) => $stage->askInterpreter());
        }
        self::perform($setup, $scenario);
    }

    /** @param list<string> $settings */
    public function start(Server $server, array $settings = self::QUICK): void
    {
        $tusk = [
            'zend_extension=' . Setup::built('tusk.so'), "tusk.log={$this->site->path('tusk.log')}",
            "tusk.exclude={$this->site->path('admin/')}",
        ];
        $server->start($this->setup, $this->site, [
            'zend_extension=opcache', "opcache.blacklist_filename={$this->site->path('blacklist')}", ...self::SETTINGS,
            ...($this->setup->hasTusk ? $tusk : []), ...$settings,
        ]);
        $this->server = $server;
    }

    public function fetch(string $target): string
    {
        return $this->server->receive($this->server->send($target));
    }

    /**
     * Keeps all threads busy, and checks each page.
     *
     * @param array<int, \Closure(): mixed> $events by the number of requests after which each recurs
     * @param list<string> $pages
     */
    public function load(int $requests, array $events = [], array $pages = Application::PAGES): void
    {
        for ($number = 1; $number <= $requests; $number++) {
            $page = $pages[$number % count($pages)];
            $variant = intdiv($number, count($pages)) % Application::VARIANTS;
            $since = array_key_last($this->application->history);
            $this->open[] = [$this->server->send(Application::target($page, $variant)), $page, $variant, $since];
            foreach ($events as $period => $event) {
                if ($number % $period === 0 && $number < $requests) {
                    $event();
                }
            }
            $this->awaitAllBut(self::CLIENTS - 1);
        }
        $this->awaitAllBut(0);
    }

    /**
     * Opcache restarts once no other *process* is in a request, and so would pull its memory from under sibling
     * threads. Tusk makes it wait for them. Without Tusk, this lets them finish and has one request alone restart.
     */
    public function resetOpcache(): void
    {
        if (!$this->setup->hasTusk) {
            $this->awaitAllBut(0);
        }
        $this->fetch('admin/reset.php');
        if (!$this->setup->hasTusk) {
            $this->expectRightPage();
        }
    }

    public function expectRightPage(string $folder = ''): void
    {
        $text = $this->fetch($folder . Application::target('shop', 0));
        $this->check($text, 'shop', 0, array_key_last($this->application->history));
    }

    /** Calls a function of Tusk's, which must return true. */
    public function call(string $function, string ...$arguments): void
    {
        if ($this->setup->hasTusk) {
            $answer = $this->fetch('admin/call.php?' . http_build_query(compact('function', 'arguments')));
            Failure::unless($answer === 'true', "Tusk\\$function() gives $answer");
        }
    }

    /** @param \Closure(array<string, mixed>): bool $condition */
    public function expectStatus(\Closure $condition, string $otherwise, string $folder = ''): void
    {
        if ($this->setup->hasTusk) {
            $page = $this->fetch("{$folder}admin/status.php");
            $status = json_decode($page, true) ?? throw new Failure("the status page says: $page");
            Failure::unless($condition($status), "$otherwise: " . json_encode(['phase_seconds' => '...'] + $status));
        }
    }

    /** The load has made code, nothing has failed, and a request enters that code. */
    public function expectCompiled(): void
    {
        if (!$this->setup->hasTusk) {
            return;
        }
        $this->expectTranslationOf('/release');
        $this->expectStatus(
            fn(array $now): bool => $now['failed_translations'] === 0 && $now['crash_count'] === 0,
            'the compiler has failed',
        );
        for ($tries = 0; $this->entries() === 0; $tries++) {
            Failure::unless($tries < self::WARMING_LIMIT, 'no compiled code runs');
        }
    }

    public function expectInterpreted(string $folder = ''): void
    {
        for ($tries = 0; $this->setup->hasTusk && $tries < 2 * Server::THREADS; $tries++) {
            Failure::unless($this->entries($folder) === 0, 'compiled code runs');
        }
    }

    /** @param string $place part of a function's name or of its file's */
    public function expectTranslationOf(string $place): void
    {
        $pattern = '~^(optimized|live) .*' . preg_quote($place, '~') . '~m';
        $isLogged = preg_match($pattern, $this->site->read('tusk.log')) === 1;
        Failure::unless($isLogged || !$this->setup->hasTusk, "no code for $place");
    }

    public function expectNoWritableCode(): void
    {
        foreach ($this->server->processes() as $process) {
            $maps = (string) @file_get_contents("/proc/$process/maps");
            Failure::unless(str_contains($maps, ' r-x'), "the mappings of $process cannot be read");
            Failure::unless(!preg_match('/^\S+ .wx.*/m', $maps, $line), 'writable code: ' . implode($line));
        }
    }

    /** @param \Closure(self): void $scenario */
    private static function perform(Setup $setup, \Closure $scenario): void
    {
        $stage = new self($setup, new Site(sys_get_temp_dir() . '/tusk-threads-' . bin2hex(random_bytes(6))));
        try {
            $scenario($stage);
            $stage->stop();
        } catch (Failure | \RuntimeException $failure) {
            $ending = isset($stage->server) ? $stage->server->kill() : '';
            $log = substr($stage->site->read(Server::LOG), -1500);
            throw new Failure(trim("{$failure->getMessage()}\n$ending\n$log\n{$setup->sanitizer?->summary()}"));
        } finally {
            $stage->site->remove();
        }
    }

    private function stop(): void
    {
        if (isset($this->server)) {
            $this->server->stop();
        }
        $summary = $this->setup->sanitizer?->summary() ?? '';
        Failure::unless($summary === '', $summary);
    }

    private function askInterpreter(): void
    {
        $this->start(new Host(threads: 1, stackKilobytes: 512));
        $oracle = [];
        for ($edition = 0; $edition < Application::EDITIONS; $edition++) {
            foreach ([...Application::PAGES, 'deep'] as $page) {
                for ($variant = 0; $variant < Application::VARIANTS; $variant++) {
                    $oracle[$edition][$page][] = $text = $this->fetch(Application::target($page, $variant));
                    Failure::unless(str_starts_with($text, "variant $variant $page ["), "the interpreter gives $text");
                }
            }
            $this->application->deploy();
        }
        self::$oracle = $oracle;
    }

    private function awaitAllBut(int $count): void
    {
        while (count($this->open) > $count) {
            [$connection, $page, $variant, $since] = array_shift($this->open);
            $this->check($this->server->receive($connection), $page, $variant, $since);
        }
    }

    /** A request may have waited while releases went out. A worker chooses its own variant. */
    private function check(string $text, string $page, int $variant, int $since): void
    {
        $isWorker = $this->server instanceof Host && $this->server->workerRequests > 0;
        $right = [];
        foreach (array_slice($this->application->history, $since) as $edition) {
            $variants = self::$oracle[$edition][$page];
            array_push($right, ...($isWorker ? $variants : [$variants[$variant]]));
        }
        if (!in_array($text, $right, true)) {
            throw new Failure("the interpreter gives\n" . implode("\nor\n", $right) . "\nbut the server gives\n$text");
        }
    }

    /** How often one request enters compiled code. No other may be under way. */
    private function entries(string $folder = ''): int
    {
        $answer = $this->fetch($folder . Application::target('shop', 0) . '&count');
        [$text, $entries] = explode(' entries ', $answer) + [1 => ''];
        $this->check($text, 'shop', 0, array_key_last($this->application->history));
        return (int) $entries;
    }
}
