<?php

// usage: php populate.php DATABASE
// Makes the tables for users and groups, for which Icinga Web has no SQLite schema, and fills them.

declare(strict_types=1);

require __DIR__ . '/../../support/Text.php';

$database = new PDO("sqlite:$argv[1]");
$database->exec(<<<'SQL'
    BEGIN;
    CREATE TABLE icingaweb_user (name TEXT PRIMARY KEY, active INTEGER, password_hash TEXT, ctime TEXT, mtime TEXT);
    CREATE TABLE icingaweb_group (id INTEGER PRIMARY KEY, name TEXT UNIQUE, parent INTEGER, ctime TEXT, mtime TEXT);
    CREATE TABLE icingaweb_group_membership (group_id INTEGER, username TEXT, ctime TEXT, mtime TEXT);
    CREATE TABLE icingaweb_user_preference (username TEXT, section TEXT, name TEXT, value TEXT, ctime TEXT, mtime TEXT);
    CREATE TABLE icingaweb_rememberme (id INTEGER PRIMARY KEY, username TEXT, passphrase TEXT, random_iv TEXT,
        http_user_agent TEXT, expires_at TEXT, ctime TEXT, mtime TEXT);
    SQL);
$insert = fn(string $table, mixed ...$values): bool => $database
    ->prepare("INSERT INTO icingaweb_$table VALUES (" . str_repeat('?, ', count($values)) . "'2021-01-01 09:00:00', NULL)")
    ->execute($values);

foreach (['admins', 'operators', 'night-shift', 'guests'] as $number => $name) {
    $insert('group', $number + 1, $name, null);
}
$text = new Workload\Text(505);
foreach (['ada', 'ben', ...$text->many(70, fn(int $number): string => "{$text->word()}$number")] as $number => $name) {
    $insert('user', $name, (int) ($number % 9 !== 8), password_hash("$name-password", PASSWORD_BCRYPT, ['cost' => 4]));
    $insert('group_membership', $number === 0 ? 1 : ($number - 1) % 3 + 2, $name);
}
$database->exec('COMMIT');
