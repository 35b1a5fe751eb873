<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

/** A page of the desk's, as headless Chromium has it once it is loaded. */
final class Browser
{
    public readonly Run $run;
    private readonly \DOMXPath $page;

    public function __construct(Desk $desk, string $page, string ...$options)
    {
        $this->run = $desk->start([
            'chromium-headless-shell', ...(posix_geteuid() === 0 ? ['--no-sandbox'] : []), ...$options,
            '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
            '--disable-component-update', '--disable-sync', "--user-data-dir=$desk->directory/browser",
            '--dump-dom', 'file://' . strtr(rawurlencode("$desk->directory/$page"), ['%2F' => '/']),
        ])->finish()->expectEnd(0);
        $document = new \DOMDocument();
        $document->loadHTML('<?xml encoding="UTF-8">' . $this->run->output(), LIBXML_NOERROR | LIBXML_PARSEHUGE);
        $this->page = new \DOMXPath($document);
    }

    public function count(string $path): int
    {
        return $this->page->query($path)->length;
    }

    /** That of all the nodes, a line each. */
    public function text(string $path): string
    {
        return implode("\n", array_column([...$this->page->query($path)], 'textContent'));
    }

    /** @param array<string, string> $texts by the path of the nodes that must have each */
    public function expectTexts(array $texts): void
    {
        foreach ($texts as $path => $text) {
            $this->run->expect(str_contains($this->text($path), $text), "$path lacks: $text");
        }
    }
}
