<?php

// league/commonmark converts GitHub-flavoured Markdown documents to HTML.
namespace Workload\CommonMark;

use Workload\Text;

require_once 'League/CommonMark/autoload.php';
require_once __DIR__ . '/../support/Text.php';

function inline(Text $text, int $pieces): string
{
    return implode(' ', $text->many($pieces, fn() => match ($text->int(0, 11)) {
        0 => "*{$text->words(2)}*",
        1 => "**{$text->word()} _{$text->word()}_**",
        2 => "`{$text->identifier()}()`",
        3 => "[{$text->words(2)}](/{$text->word()} \"{$text->word()}\")",
        4 => "[{$text->word()}][manual]",
        5 => "~~{$text->word()}~~ &amp; <kbd>{$text->word()}</kbd>",
        default => $text->words($text->int(3, 8)),
    }));
}

function block(Text $text): string
{
    $lines = fn(int $count, callable $make) => implode("\n", $text->many($count, $make));
    return match ($text->int(0, 9)) {
        0 => str_repeat('#', $text->int(1, 3)) . ' ' . $text->title(),
        1 => $lines(5, fn($i) => ($i % 3 === 2 ? '  - ' : '- ') . inline($text, 2)),
        2 => $lines(3, fn($i) => $i + 1 . '. ' . inline($text, 2)),
        3 => $lines(2, fn() => '> ' . inline($text, 3)),
        4 => "```php\n" . $lines(4, fn() => "\${$text->word()} = {$text->identifier()}() < 3;") . "\n```",
        5 => "| Name | Size | Note |\n|:--|--:|---|\n" . $lines(4, fn() => "| {$text->word()} | {$text->int(1, 900)} | " . inline($text, 1) . ' |'),
        default => $lines($text->int(1, 4), fn() => inline($text, 3)),
    };
}

$text = new Text(303);
$documents = $text->many(24, fn() => implode("\n\n", $text->many(30, fn() => block($text))) . "\n\n[manual]: /manual/index.html\n");
$converter = new \League\CommonMark\GithubFlavoredMarkdownConverter();

return function () use ($documents, $converter): string {
    $hash = hash_init('crc32b');
    foreach ($documents as $document) {
        hash_update($hash, $converter->convert($document)->getContent());
    }
    return hash_final($hash);
};
