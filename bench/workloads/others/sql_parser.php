<?php

// phpMyAdmin's SQL parser reads statements, builds them again and formats them.
namespace Workload\SqlParser;

use PhpMyAdmin\SqlParser\Parser;
use PhpMyAdmin\SqlParser\Utils\Formatter;

require_once 'PhpMyAdmin/SqlParser/autoload.php';
require_once __DIR__ . '/../support/Text.php';

$text = new \Workload\Text(707);
$name = fn() => "`{$text->word()}_{$text->word()}`";
$list = fn(int $count, callable $make) => implode(', ', $text->many($count, $make));
$value = fn() => $text->pick([$text->int(0, 99999), "'{$text->words(3)}'", 'NULL', 'NOW()']);
$condition = fn() => "{$name()} {$text->pick(['=', '<', '>=', 'LIKE'])} {$value()}";
$type = fn() => $text->pick(['INT(11) NOT NULL', 'VARCHAR(255) DEFAULT NULL', 'DECIMAL(8, 2)', 'TEXT']);
$statements = $text->many(160, fn(int $number) => match ($number % 4) {
    0 => "SELECT {$list(5, $name)}, COUNT(*) AS total FROM {$name()} AS a LEFT JOIN {$name()} AS b ON a.id = b.id"
        . " WHERE {$condition()} AND ({$condition()} OR {$condition()}) GROUP BY {$name()} ORDER BY total DESC LIMIT 20",
    1 => "INSERT INTO {$name()} ({$list(4, $name)}) VALUES {$list(3, fn() => "({$list(4, $value)})")}",
    2 => "UPDATE {$name()} SET {$list(3, fn() => "{$name()} = {$value()}")} WHERE {$condition()}",
    3 => "CREATE TABLE {$name()} ({$list(6, fn() => "{$name()} {$type()}")}, PRIMARY KEY (`id`)) ENGINE=InnoDB",
});

return function () use ($statements): string {
    $hash = hash_init('crc32b');
    foreach ($statements as $sql) {
        $parser = new Parser($sql, true);
        hash_update($hash, $parser->statements[0]->build() . Formatter::format($sql, ['type' => 'html']));
    }
    return hash_final($hash);
};
