<?php

declare(strict_types=1);

namespace Tusk\Bench;

use InvalidArgumentException;
use RuntimeException;
use Tusk\Paths\Paths;
use Tusk\Process\Limits;
use Tusk\Process\Process;

/** An earlier Tusk: a tusk.so, a build directory, or a commit, which is built once and kept in the cache. */
final class Baseline
{
    private const BUILD_SECONDS = 3600;

    private function __construct(private readonly string $path, private readonly ?string $commit = null)
    {
    }

    public static function named(string $name): self
    {
        if ($name !== '' && file_exists($name)) {
            return new self(realpath($name));
        }
        $question = ['git', 'rev-parse', '--verify', '--quiet', '--end-of-options', "$name^{commit}"];
        try {
            $commit = trim(Process::outputOf($question, directory: Paths::root()));
        } catch (RuntimeException) {
            throw new InvalidArgumentException('--baseline takes a commit, a build directory or a tusk.so');
        }
        return new self(Paths::cache() . "/baselines/$commit", $commit);
    }

    public function isForOneVersion(): bool
    {
        return is_file($this->path);
    }

    public function extension(string $version): string
    {
        $extension = $this->isForOneVersion() ? $this->path : "$this->path/$version/tusk.so";
        if (!is_file($extension) && $this->commit !== null) {
            $this->build($version, $extension);
        }
        return is_file($extension) ? $extension : throw new RuntimeException("the baseline has no $extension");
    }

    /** By the commit's own script, which knows the options and packages of its time. */
    private function build(string $version, string $extension): void
    {
        fwrite(STDERR, "Building $this->commit for PHP $version\n");
        $source = "$this->path/source-" . bin2hex(random_bytes(4));
        mkdir($source, recursive: true);
        try {
            Process::outputOf(['git', 'archive', "--output=$source/all.tar", $this->commit], directory: Paths::root());
            Process::outputOf(['tar', '-xf', 'all.tar'], directory: $source);
            $limits = new Limits(self::BUILD_SECONDS);
            Process::outputOf(["$source/scripts/build", $version], $limits, ['TUSK_BUILD' => "$source/build"]);
            is_dir(dirname($extension)) || mkdir(dirname($extension));
            rename("$source/build/$version/tusk.so", $extension);
        } finally {
            Process::outputOf(['rm', '-rf', $source]);
        }
    }
}
