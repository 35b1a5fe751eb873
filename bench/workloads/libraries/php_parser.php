<?php

// PHP-Parser parses generated classes, resolves their names and prints them again.
namespace Workload\PhpParser;

use Workload\Text;

require_once 'PhpParser/autoload.php';
require_once __DIR__ . '/../support/Text.php';

function expression(Text $text, int $depth): string
{
    $sub = fn() => expression($text, $depth - 1);
    return match ($text->int(0, $depth > 0 ? 13 : 4)) {
        0, 1 => '$' . $text->word(),
        2 => (string) $text->int(0, 999),
        3 => "'{$text->words(2)}'",
        4 => '$this->' . $text->identifier(),
        5, 6 => "({$sub()} {$text->pick(['+', '*', '.', '===', '&&', '??', '<'])} {$sub()})",
        7 => "\$this->{$text->identifier()}({$sub()}, {$sub()})",
        8 => "{$text->pick(['count', 'strlen', 'is_array', 'Registry::find'])}({$sub()})",
        9 => "['{$text->word()}' => {$sub()}, {$sub()}]",
        10 => "new Entry({$sub()})",
        11 => "({$sub()} ? {$sub()} : null)",
        12 => "\"{$text->word()} {\${$text->word()}} {$text->word()}\\n\"",
        13 => "\${$text->word()}[{$sub()}]",
    };
}

function statements(Text $text, int $depth): string
{
    $value = fn() => expression($text, 2);
    $block = fn() => "{\n" . statements($text, $depth - 1) . "\n}";
    return implode("\n", $text->many($text->int(1, 4), fn() => match ($text->int(0, $depth > 0 ? 8 : 3)) {
        0, 1 => "\${$text->word()} = {$value()};",
        2 => "// {$text->sentence()}\n\$this->{$text->identifier()}({$value()});",
        3 => "return {$value()};",
        4 => "if ({$value()}) {$block()}",
        5 => "if ({$value()}) {$block()} else {$block()}",
        6 => "foreach ({$value()} as \$key => \$item) {$block()}",
        7 => "try {$block()} catch (\\RuntimeException \$error) {$block()}",
        8 => "\$handler = function (Entry \$entry) use (\${$text->word()}) {$block()};",
    }));
}

$text = new Text(202);
$files = $text->many(12, fn($number) => "<?php\nnamespace Shop\\Model;\n\nuse Shop\\Support\\{Entry, Registry};\n\n"
    . "final class Model$number extends Base implements \\Countable\n{\n"
    . implode($text->many(4, fn() => "private ?int \${$text->identifier()} = {$text->int(0, 50)};\n"))
    . implode($text->many(8, fn() => "/** {$text->sentence()} */\n"
        . "public function {$text->identifier()}(Entry \$entry, array \$options = []): ?string\n{\n" . statements($text, 2) . "\n}\n"))
    . "}\n");

$parser = (new \PhpParser\ParserFactory())->create(\PhpParser\ParserFactory::ONLY_PHP7);
$printer = new \PhpParser\PrettyPrinter\Standard();
$traverser = new \PhpParser\NodeTraverser();
$traverser->addVisitor(new \PhpParser\NodeVisitor\NameResolver());

return function () use ($files, $parser, $printer, $traverser): string {
    $hash = hash_init('crc32b');
    foreach ($files as $source) {
        hash_update($hash, $printer->prettyPrintFile($traverser->traverse($parser->parse($source))));
    }
    return hash_final($hash);
};
