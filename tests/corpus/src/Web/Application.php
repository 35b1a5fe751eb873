<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

use Tusk\Paths\Paths;
use Workload\Visitor;

/** An application's definition: its folder in bench/workloads/apps. */
final class Application
{
    public const HOST = 'bench.invalid';

    public readonly string $name;
    /** @var array<string, mixed> what its app.php says */
    public readonly array $specification;

    public function __construct(public readonly string $path)
    {
        $this->name = basename($path);
        $this->specification = require "$path/app.php";
    }

    /** @return list<self> */
    public static function all(): array
    {
        $paths = glob(Paths::root() . '/bench/workloads/apps/*', GLOB_ONLYDIR);
        return array_map(static fn (string $path): self => new self($path), $paths);
    }

    /**
     * @param int $round from 1; what is read and written changes with it
     * @return array<string, Visitor> by name
     */
    public function visitors(int $round): array
    {
        return (require "$this->path/visitors.php")($round);
    }

    /** Removes what varies on the interpreter alone, such as tokens and times. */
    public function masked(string $text): string
    {
        return preg_replace($this->specification['volatile'] ?? [], '', $text)
            ?? throw new \RuntimeException('cannot mask a page: ' . preg_last_error_msg());
    }
}
