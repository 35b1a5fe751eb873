<?php

declare(strict_types=1);

namespace Tusk\Tests\Threads;

use Tusk\Tests\Server\Site;

/** The server tests' shop with more pages, in releases that differ in a parent class and a trait. */
final class Application
{
    public const PAGES = ['shop', 'names', 'statics', 'builtins', 'flow', 'private'];
    public const VARIANTS = 3;
    /** An edition has a bit for each of these classes that has grown. */
    private const GROWING = [1 => 'Item', 2 => 'Tagged'];
    public const EDITIONS = 4;
    /** As Site::addFixture() finds them. */
    public const FIXTURES = '../../threads/fixtures';

    /** @var list<int> each edition that has been current */
    public array $history = [];
    private int $release = 0;

    public function __construct(private readonly Site $site)
    {
        $site->addFixture(self::FIXTURES . '/front');
        $site->addFixture('admin', 'admin');
        $site->write('blacklist', $site->path('*/uncached.php'));
        $this->deploy();
    }

    public static function target(string $page, int $variant): string
    {
        return "index.php?page=$page&variant=$variant";
    }

    /** Puts the next edition into a new folder. */
    public function deploy(): void
    {
        $folder = 'release' . ++$this->release;
        $edition = $this->history === [] ? 0 : (end($this->history) + 1) % self::EDITIONS;
        $this->site->addFixture('shop', $folder);
        $this->site->addFixture(self::FIXTURES . '/release', $folder);
        foreach (self::GROWING as $bit => $class) {
            $this->site->copy("$folder/$class.php", "$folder/$class.plain.php");
            if ($edition & $bit) {
                $this->site->copy("$folder/$class.grown.php", "$folder/$class.php");
            }
        }
        $this->site->link('current', $this->site->path($folder));
        $this->history[] = $edition;
    }

    /** Changes the parent class in place, under the classes that extend it. */
    public function edit(): void
    {
        $edition = end($this->history) ^ 1;
        $this->site->copy('current/Item.' . ($edition & 1 ? 'grown' : 'plain') . '.php', 'current/Item.php');
        $this->history[] = $edition;
    }
}
