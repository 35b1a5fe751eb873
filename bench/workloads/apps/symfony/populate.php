<?php

// usage: php populate.php INSTANCE
// Compiles the container and fills the database. Templates and translations are left to the first requests.

declare(strict_types=1);

use Doctrine\ORM\Tools\SchemaTool;
use Journal\Entity\{Article, Author, Comment, Section, Tag};

require "$argv[1]/autoload.php";
require __DIR__ . '/../../support/Text.php';

function markdown(Workload\Text $text): string
{
    return implode("\n\n", $text->many($text->int(4, 8), fn(): string => match ($text->int(0, 6)) {
        0 => "## {$text->title()}",
        1 => implode("\n", $text->many(3, fn(): string => "- {$text->words(4)} `{$text->identifier()}`")),
        2 => "> {$text->sentence()}",
        default => "{$text->paragraph()} See *{$text->words(2)}* and [{$text->word()}](/en/).",
    }));
}

$kernel = new Journal\Kernel('prod', false);
$kernel->boot();
$manager = $kernel->getContainer()->get('doctrine')->getManager();
$metadata = $manager->getMetadataFactory()->getAllMetadata();
(new SchemaTool($manager))->createSchema($metadata);
$manager->getProxyFactory()->generateProxyClasses($metadata);

$text = new Workload\Text(909);
$authors = [];
foreach (['ada' => 'ROLE_EDITOR', 'ben' => 'ROLE_WRITER', 'cleo' => 'ROLE_WRITER'] as $name => $role) {
    $manager->persist($authors[] = new Author($name, password_hash("$name-password", PASSWORD_BCRYPT, ['cost' => 4]), [$role]));
}
$tags = array_map(fn(string $name): Tag => new Tag($name), ['boats', 'maps', 'tools', 'weather', 'birds', 'bread', 'tides']);
for ($number = 1; $number <= 90; $number++) {
    $article = new Article($authors[$number % 3]);
    $article->title = "Story $number";
    $article->summary = $text->sentence();
    $article->body = markdown($text);
    $article->section = Section::cases()[$number % 4];
    $article->date = new DateTimeImmutable('2021-01-01 +' . 5 * $number . ' days');
    $article->state = $number % 10 === 0 ? 'draft' : 'published';
    $article->setTags([$tags[$number % 7], $tags[($number % 7 + $text->int(1, 6)) % 7]]);
    for ($i = 0; $i < $number % 6; $i++) {
        $comment = new Comment($article);
        [$comment->name, $comment->email] = [$text->title(), "{$text->word()}@bench.invalid"];
        [$comment->body, $comment->stars] = [$text->paragraph(), $text->int(1, 5)];
        $manager->persist($comment);
    }
    $manager->persist($article);
}
$manager->flush();
