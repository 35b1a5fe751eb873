<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

final class ReportTests
{
    private const MARKUP = '<script>document.title="run"</script><img src=x>&amp;';

    /** @return iterable<string, \Closure> */
    public function tests(): iterable
    {
        yield 'Chromium shows all parts, and source stays text' => $this->showsAllParts(...);
        yield 'comes from a dump that was made without tusk.inspect' => function (Desk $desk): void {
            $desk->loadTusk();
            $desk->fixture('planted.php');
            $desk->php('-r', 'require "planted.php"; file_put_contents("state", Tusk\dump());')->expectEnd(0);
            $report = $desk->tusk('report', '--dump', 'state')->expectEnd(0, 'Wrote tusk-report.html');
            foreach (['Shop\total', 'tusk.inspect=1', ' mov '] as $text) {
                $report->expect(str_contains($desk->read('tusk-report.html'), $text), "the page lacks: $text");
            }
        };
    }

    private function showsAllParts(Desk $desk): void
    {
        $source = strtr(file_get_contents($desk->fixture('planted.php')), [
            "\n" => "\r\n",
            '*= 0.9;' => "*= 0.9; /* caf\xe9 " . self::MARKUP . ' */',
        ]);
        $desk->tusk('report', '-o', 'page.html', $desk->write('<b>bold.php', $source))->expectEnd(0);
        $browser = $this->browse($desk, 'page.html');
        $document = new \DOMDocument();
        $document->loadHTML('<?xml encoding="UTF-8">' . $browser->output(), LIBXML_NOERROR);
        $page = new \DOMXPath($document);
        $texts = fn(string $path): string => implode("\n", array_column([...$page->query($path)], 'textContent'));

        $browser->expectEqual($texts('//head/title'), "Tusk report: $desk->directory/<b>bold.php");
        $browser->expectEqual($page->query('//script | //img | //b | //link | //*[@src]')->length, 0);
        $row = '//table[@class="listing"]//tr[contains(td[1], "*= 0.9")]';
        $parts = [
            '//table[@id="functions"]' => 'Shop\total',
            '//table[@id="caches"]' => 'hot code',
            '//table[@id="phases"]' => 'translate',
            '//li' => '$total turns from int to float',
            '//svg[path[@class="back"]]//text' => "line {$desk->lineOf('planted.php', '->cents')}",
            "$row/td[1]" => "caf\u{FFFD} " . self::MARKUP,
            "$row/td[2]" => 'ASSIGN_OP $total, 0.9',
            "$row/td[3]" => 'Mul',
            "$row/td[4]" => 'mulsd',
        ];
        foreach ($parts as $path => $text) {
            $browser->expect(str_contains($texts($path), $text), "$path lacks: $text");
        }
    }

    private function browse(Desk $desk, string $page): Run
    {
        return $desk->start([
            'chromium-headless-shell', ...(posix_geteuid() === 0 ? ['--no-sandbox'] : []),
            '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
            '--disable-component-update', '--disable-sync', "--user-data-dir=$desk->directory/browser",
            '--dump-dom', 'file://' . strtr(rawurlencode("$desk->directory/$page"), ['%2F' => '/']),
        ])->finish()->expectEnd(0);
    }
}
