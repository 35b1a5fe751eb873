<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** How `--requests` reads its file, and which script each address reaches. */
final class RequestListTests
{
    private const SITE = ['--requests', 'list', '--root', 'www'];
    private const RECORDER = '<?php for ($i = 0; $i < 99; $i++);
        $url = "$_SERVER[REQUEST_SCHEME]://$_SERVER[HTTP_HOST]$_SERVER[REQUEST_URI]";
        $line = rtrim("$url $_SERVER[SCRIPT_NAME] " . ($_SERVER["PATH_INFO"] ?? "") . ($_GET["q"] ?? ""));
        file_put_contents("$_SERVER[DOCUMENT_ROOT]/../seen", "$line\n", FILE_APPEND);';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'routes as a web server does' => fn(Desk $desk) => $this->expectPlayed($desk, implode("\n", [
            '/tool.php', '/tool.php/a%20b/c', '/admin/', '/admin', '/admin/../tool.php', '/feed.xml', '/absent.php',
            '/style.css', '/../list',
        ]), [
            'http://localhost/tool.php /tool.php',
            'http://localhost/tool.php/a%20b/c /tool.php /a b/c',
            'http://localhost/admin/ /admin/index.php',
            'http://localhost/admin /admin/index.php',
            'http://localhost/admin/../tool.php /tool.php',
            'http://localhost/feed.xml /index.php',
            'http://localhost/absent.php /index.php',
        ], ['a static file' => 1, 'a path that a web server refuses' => 1]);
        yield 'reads a list as people save it' => fn(Desk $desk) => $this->expectPlayed($desk, implode("\r\n", [
            "\u{FEFF}/one", '', '# a comment', 'Address', '  /two?q=größe x  # another', 'HTTP://Other.example:81#top',
            "\"/three\"\t200", 'tool.php?q=1', 'www.other.example/four', 'GET /five HTTP/1.1', 'DELETE /six',
        ]), [
            'https://shop.example/one /index.php',
            'https://shop.example/two?q=gr%C3%B6%C3%9Fe%20x /index.php größe x',
            'http://other.example:81/ /index.php',
            'https://shop.example/three /index.php',
            'https://shop.example/tool.php?q=1 /tool.php 1',
            'https://www.other.example/four /index.php',
            'https://shop.example/five /index.php',
        ], ['neither a URL nor a line of an access log' => 1, 'not GET' => 1], '--host', 'https://shop.example');
        yield 'reads an access log, also in UTF-16' => $this->readsAccessLog(...);
        yield 'refuses what it cannot play' => $this->refuses(...);
    }

    private function readsAccessLog(Desk $desk): void
    {
        $entry = fn(string $request, string $more = ''): string
            => "192.0.2.1 - - [03/Mar/2025:10:15:01 +0000] \"$request\" 200 5$more\n";
        $log = $entry('GET /common HTTP/1.0') . $entry('GET /?q=\"a\x22 HTTP/2.0', ' "http://a.example/b" "Agent [1]"')
            . $entry('POST /form HTTP/1.1') . $entry('OPTIONS * HTTP/1.0') . $entry('-') . $entry('\x16\x03\x01')
            . $entry('GET /style.css?v=2 HTTP/1.1') . $entry('GET /late HTTP/1.1');
        $this->expectPlayed(
            $desk,
            "\xFF\xFE" . preg_replace('/./s', "\$0\0", $log),
            ['http://localhost/common /index.php', 'http://localhost/?q=%22a%22 /index.php "a"'],
            ['not GET' => 2, 'neither a URL nor a line of an access log' => 2, 'a static file' => 1,
                'beyond --limit' => 1],
            '--limit=2',
        );
    }

    private function refuses(Desk $desk): void
    {
        mkdir("$desk->directory/www");
        foreach (['check', 'bisect'] as $command) {
            $desk->tusk($command, '--requests', 'list')->expectRefusal('needs --root');
            $desk->tusk($command, '--requests', 'list', '--root', 'absent')->expectRefusal('not a directory');
            $desk->tusk($command, ...self::SITE, ...['a.php'])->expectRefusal('give either');
        }
        $desk->tusk('check', ...self::SITE)->expectRefusal('cannot read list');
        $lists = ['' => 'no request to play', '/page' => 'no index.php in the root', "\x1F\x8B\x08\0" => 'unpack'];
        foreach ($lists as $list => $cause) {
            $desk->write('list', $list);
            $desk->tusk('check', ...self::SITE)->expectRefusal($cause);
        }
    }

    /**
     * @param list<string> $seen each request's URL, script, PATH_INFO and parameter q
     * @param array<string, int> $leftOut lines by reason
     */
    private function expectPlayed(Desk $desk, string $list, array $seen, array $leftOut, string ...$options): void
    {
        mkdir("$desk->directory/www/admin", recursive: true);
        foreach (['index.php', 'tool.php', 'admin/index.php', 'style.css'] as $name) {
            $desk->write("www/$name", self::RECORDER);
        }
        $desk->write('list', $list);
        $check = $desk->tusk('check', '--json', '-d', 'tusk.retranslate_after=0', ...self::SITE, ...$options);
        $check->expectEqual(array_column($check->json()['leftOut'], 'lines', 'reason'), $leftOut);
        $check->expectEqual(array_values(array_unique(explode("\n", rtrim($desk->read('seen'))))), $seen);
    }
}
