<?php

// usage: php populate.php DOCUMENT_ROOT
// Writes the users, their rights, and 60 pages that use most of the wiki's syntax.

declare(strict_types=1);

require __DIR__ . '/../../support/Text.php';

const SHELVES = ['travel', 'workshop', 'garden', 'letters'];

function pageId(int $number): string
{
    return SHELVES[$number % 4] . ":note-$number";
}

function markup(Workload\Text $text): string
{
    $lines = fn(int $count, callable $line): string => implode("\n", $text->many($count, $line));
    return implode("\n\n", $text->many($text->int(12, 20), fn(): string => match ($text->int(0, 9)) {
        0, 1 => "===== {$text->title()} =====",
        2 => $lines(5, fn(int $row): string => str_repeat('  ', $row % 2 + 1) . "* {$text->words(4)} ''{$text->identifier()}''"),
        3 => "^ Name ^ Count ^ Remark ^\n" . $lines(4, fn(): string => "| {$text->word()} |  {$text->int(1, 999)} | //{$text->words(3)}// |"),
        4 => "<code php>\n" . $lines(3, fn(): string => "\${$text->word()} = {$text->identifier()}('{$text->word()}', {$text->int(0, 99)});") . "\n</code>",
        5 => "> {$text->sentence()}\n>> {$text->sentence()} :-)",
        default => "{$text->paragraph()} See [[:" . pageId($text->int(1, 66)) . "]] -- **{$text->words(2)}**, \"{$text->word()}\" and HTML(({$text->sentence()})).",
    }));
}

$text = new Workload\Text(606);
$pages = ['private:plans' => "====== Plans ======\n\n" . markup($text), 'sidebar' => "  * [[:start]]\n  * [[:wiki:syntax]]"];
$pages['start'] = "====== Welcome aboard ======\n\n" . implode($text->many(12, fn(int $number): string => '  - [[' . pageId($number + 1) . "]]\n"));
for ($number = 1; $number <= 60; $number++) {
    $pages[pageId($number)] = "====== Note $number ======\n\n" . markup($text) . "\n\n===== Afterword =====\n\n{$text->sentence()}";
}
$time = gmmktime(9, 0, 0, 1, 1, 2021);
foreach ($pages as $id => $content) {
    $path = "$argv[1]/data/pages/" . strtr($id, ':', '/') . '.txt';
    is_dir(dirname($path)) || mkdir(dirname($path));
    file_put_contents($path, "$content\n");
    touch($path, $time += 86400);
}

$user = fn(string $name, string $groups): string
    => "$name:" . password_hash("$name-password", PASSWORD_BCRYPT, ['cost' => 4]) . ':' . ucfirst($name) . ":$name@bench.invalid:$groups\n";
file_put_contents("$argv[1]/conf/users.auth.php", $user('ada', 'admin,user') . $user('ben', 'user'));
file_put_contents("$argv[1]/conf/acl.auth.php", "*\t@ALL\t1\n*\t@user\t8\nprivate:*\t@ALL\t0\nprivate:*\t@user\t0\n");
