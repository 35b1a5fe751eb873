<?php

// The Masterminds HTML5 parser reads untidy pages into a DOM and serializes them.
namespace Workload\Html5;

use Workload\Text;

require_once 'Masterminds/HTML5/autoload.php';
require_once __DIR__ . '/../support/Text.php';

function fragment(Text $text, int $depth): string
{
    $children = fn() => implode("\n", $text->many($text->int(2, 5), fn() => fragment($text, $depth - 1)));
    return match ($text->int($depth > 2 ? 8 : 0, $depth > 0 ? 10 : 7)) {
        0, 1 => "<p>{$text->sentence()} <em>{$text->word()}</em> &amp; <a href=\"/{$text->word()}?a=1&amp;b=2\">{$text->words(2)}</a>&#8230;",
        2 => '<ul>' . implode($text->many(4, fn() => "<li class={$text->word()}>{$text->words(3)}")) . '</ul>',
        3 => '<table>' . implode($text->many(3, fn() => "<tr><td>{$text->word()}</td><td align='right'>{$text->int(1, 999)}</td></tr>")) . '</table>',
        4 => "<img src=\"/{$text->word()}.png\" alt=\"{$text->words(3)}\"><br><!-- {$text->words(4)} -->",
        5 => "<label>{$text->title()} <input type=checkbox name=\"{$text->identifier()}\" checked></label>",
        6 => "<H2>{$text->title()} &mdash; {$text->word()}</H2>",
        7 => "<script>if (a < {$text->int(1, 99)}) { {$text->identifier()}('<b>'); }</script>",
        8, 9 => "<div class=\"{$text->words(2)}\" data-id=\"{$text->int(1, 9999)}\">{$children()}</div>",
        10 => "<section>{$children()}</section>",
    };
}

$text = new Text(505);
$pages = $text->many(30, fn() => "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8><title>{$text->title()}</title></head><body>"
    . fragment($text, 5) . '</body></html>');

return function () use ($pages): string {
    $hash = hash_init('crc32b');
    $html5 = new \Masterminds\HTML5();
    foreach ($pages as $page) {
        hash_update($hash, $html5->saveHTML($html5->loadHTML($page)));
    }
    return hash_final($hash);
};
