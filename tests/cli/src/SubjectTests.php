<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

use Tusk\FastCgi\Client;
use Tusk\FastCgi\Request;

/** `tusk explain` on what is not a script that ends well: forks, daemons, failures, sites and pools. */
final class SubjectTests
{
    private const SEARCH = '<?php function search(int $times) {
            $known = range(0, 3000);
            for ($hits = 0; $times > 0; $times--) $hits += (int) in_array(-$times, $known, true);
            return $hits;
        }';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        foreach (['waits for it' => 'pcntl_wait($status);', 'ends first' => ''] as $how => $ending) {
            yield "a forked child does the work, and its parent $how" => function (Desk $desk) use ($ending): void {
                $script = $desk->write('a.php', self::SEARCH . "if (pcntl_fork() === 0) exit(search(200000)); $ending");
                $this->expectSearch($desk->tusk('explain', '--json', $script), 'search', []);
            };
        }
        yield 'a forked child fails' => function (Desk $desk): void {
            $script = $desk->write('a.php', self::SEARCH . 'pcntl_fork() ? pcntl_wait($s) : search(200000) + f();');
            $notice = ['a forked child ended with exit status 255'];
            $this->expectSearch($desk->tusk('explain', '--json', $script), 'search', $notice);
        };
        foreach (['works', 'waits'] as $state) {
            yield "Ctrl-C stops a daemon that $state" => function (Desk $desk) use ($state): void {
                $command = [$desk->tusk, 'explain', '--json', '--php', $desk->php, $desk->fixture('daemon.php')];
                // A shell has its background jobs ignore the signal.
                $explain = $desk->start(['env', '--default-signal=INT', ...$command, '--', $state]);
                $explain->waitUntil(fn(): bool => is_file("$desk->directory/ready"))->signal(SIGINT);
                $this->expectSearch($explain, 'serve', ['was stopped with Ctrl-C']);
            };
        }
        yield '--duration stops a daemon that has closed its output' => function (Desk $desk): void {
            $script = $desk->write('a.php', self::SEARCH . 'fclose(STDOUT); fclose(STDERR); for (;;) search(1000);');
            $explain = $desk->tusk('explain', '--json', '--duration=2', $script);
            $this->expectSearch($explain, 'search', ['was stopped after 2 seconds']);
        };
        $endings = ['exit(3);' => 'exit status 3', 'absent();' => 'Call to undefined function absent()'];
        foreach ($endings as $ending => $cause) {
            yield "a script ends with $ending" => function (Desk $desk) use ($ending, $cause): void {
                $script = $desk->write('a.php', self::SEARCH . "search(200000); $ending");
                $this->expectSearch($desk->tusk('explain', '--json', $script), 'search', ['cut short', $cause]);
                $desk->tusk('run', '-d', 'tusk.inspect_file=dump.json', $script);
                $desk->tusk('explain', 'dump.json')->expectEnd(0, 'The run was cut short');
            };
        }
        yield 'a list of URLs' => $this->explainsRequests(...);
        yield 'a running pool' => $this->explainsPool(...);
        yield 'a subject is needed, and only one' => function (Desk $desk): void {
            $desk->tusk('report')->expectRefusal('SCRIPT is required');
            $desk->tusk('report', '--pool', 'socket', $desk->write('a.php', '<?php'))->expectRefusal('only one of');
            $desk->tusk('report', '--pool', 'absent')->expectRefusal('the pool at absent gives no dump: No such file');
            $desk->tusk('report', '--duration=1', 'a.json')->expectRefusal('--duration is for a run');
        };
    }

    /** @param list<string> $notices */
    private function expectSearch(Run $explain, string $function, array $notices): void
    {
        $result = $explain->json();
        [$finding] = $explain->expect($result['findings'] !== [], 'it finds nothing')->json()['findings'];
        $explain->expectEqual([$finding['function'], strtok($finding['text'], ' ')], [$function, 'in_array()'])
            ->expect(str_contains($finding['source'], 'in_array('), 'the finding lacks its source')
            ->expect(array_column($result['functions'], 'regions', 'name')[$function] !== [], 'it has no region');
        $text = implode("\n", $result['notices']);
        $explain->expect($notices !== [] || !str_contains($text, 'cut short'), 'a whole run has a notice');
        foreach ($notices as $notice) {
            $explain->expect(str_contains($text, $notice), "the notices lack: $notice");
        }
    }

    /** Each of its requests is far shorter than a tick of the kernel's clock. */
    private function makeSite(Desk $desk): void
    {
        $desk->write('page.php', self::SEARCH . 'echo search(400);');
        $desk->write('gone.php', '<?php http_response_code(404);');
    }

    private function explainsRequests(Desk $desk): void
    {
        $this->makeSite($desk);
        $desk->write('list', "\u{FEFF}# The shop\r\n\r\nHTTPS://shop.example/page.php?a=1\r\n/gone.php\r\n/list\r\n");
        $site = ['--requests', 'list', '--root', '.', '--duration=2', '-d', 'tusk.retranslate_after=20'];
        $explain = $desk->tusk('explain', '--json', '-d', 'open_basedir=' . getenv('TUSK_SCRATCH'), ...$site);
        $this->expectSearch($explain, 'search', ['Left out 1 line (line 5)', '(line 4): status 404']);
        $explain->expect(str_contains($explain->errors(), 'The requests really run'), 'there is no warning');
    }

    /** On FPM for the system's PHP, and on php-cgi for the others. */
    private function explainsPool(Desk $desk): void
    {
        $this->makeSite($desk);
        $desk->loadTusk('tusk.inspect=1', 'tusk.threshold=100', 'opcache.file_update_protection=0');
        $socket = getenv('TUSK_SCRATCH') . "/pool-$desk->version";
        $configuration = $desk->write('fpm.conf', "error_log = /dev/null\n[shop]\nlisten = $socket\npm = static\n"
            . "pm.max_children = 2\n");
        $pool = $desk->start($desk->isSystems()
            ? ["/usr/sbin/php-fpm$desk->version", '--nodaemonize', '--allow-to-run-as-root', '-y', $configuration]
            : ['env', 'PHP_FCGI_MAX_REQUESTS=0', "$desk->php-cgi", '-b', $socket]);
        try {
            $pool->waitUntil(fn(): bool => file_exists($socket));
            $client = new Client($socket);
            for ($request = 0; $request < 1500; $request++) {
                $client->send(new Request("$desk->directory/page.php"));
            }
            $this->expectSearch($desk->tusk('explain', '--json', '--pool', $socket), 'search', []);
            $idle = $desk->tusk('explain', '--json', '--pool', $socket, '--root', '.', '--duration=1');
            $idle->expect(!in_array('search', array_column($idle->json()['findings'], 'function')), 'it has old time');
            $idle->expectEqual(glob("$desk->directory/tusk-*"), []);
            $desk->tusk('report', '-o', 'page.html', '--pool', $socket)->expectEnd(0);
            (new Browser($desk, 'page.html'))->expectTexts(['//ol[@id="findings"]/li[1]//pre' => 'in_array(']);
        } finally {
            $pool->signal(SIGTERM)->finish();
        }
    }
}
