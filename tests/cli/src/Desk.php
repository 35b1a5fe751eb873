<?php

declare(strict_types=1);

namespace Tusk\Tests\Cli;

use Tusk\Paths\Builds;
use Tusk\Paths\Paths;

/** One test's own directory, with a PHP that reads its settings from there and not from the machine. */
final class Desk
{
    public const ROOT = __DIR__ . '/../../..';
    public const EAGER = ['-d', 'tusk.threshold=2', '-d', 'tusk.optimize_threshold=20'];
    public const OPCACHE = ['-d', 'opcache.enable_cli=1', '-d', 'opcache.file_update_protection=0'];

    public readonly string $directory;
    public readonly string $tusk;
    public readonly string $php;
    public readonly string $extension;

    public function __construct(public readonly string $version)
    {
        // Every test thereby works with a path that has spaces, quotes and non-ASCII letters.
        $this->directory = getenv('TUSK_SCRATCH') . '/josé\'s "größe" $x ' . bin2hex(random_bytes(4));
        $this->tusk = Paths::build() . '/tusk';
        $this->php = realpath(Paths::build() . "/$version") . '/php';
        $this->extension = dirname($this->php) . '/tusk.so';
        mkdir("$this->directory/conf.d", recursive: true);
        $this->write('php.ini', implode("\n", ['memory_limit=256M', ...Builds::opcacheWithoutIni($version), '']));
    }

    /** Returns the file's path. */
    public function write(string $name, string $content): string
    {
        file_put_contents("$this->directory/$name", $content);
        return "$this->directory/$name";
    }

    public function read(string $name): string
    {
        return file_get_contents("$this->directory/$name");
    }

    /** Copies a fixture here, and returns its path. */
    public function fixture(string $name): string
    {
        return $this->write($name, file_get_contents(__DIR__ . "/../fixtures/$name"));
    }

    /** The number of the first line of a file here that has the text. */
    public function lineOf(string $name, string $text): int
    {
        return substr_count(strstr($this->read($name), $text, true), "\n") + 1;
    }

    public function loadTusk(string ...$settings): void
    {
        $this->write('conf.d/20-tusk.ini', implode("\n", ["zend_extension=\"$this->extension\"", ...$settings]));
    }

    /** @return list<string> the options with which Debian's libraries run */
    public function forLibraries(): array
    {
        $settings = ['include_path=/usr/share/php', 'error_reporting=E_ERROR'];
        foreach (['ctype', 'tokenizer'] as $extension) {
            array_push($settings, ...Builds::extensionWithoutIni($this->version, $extension));
        }
        return array_merge(...array_map(fn(string $setting): array => ['-d', $setting], $settings));
    }

    /** Only that PHP has FPM, and Debian's extensions. */
    public function isSystems(): bool
    {
        return $this->version === Builds::SYSTEM;
    }

    public function tusk(string $command, string ...$arguments): Run
    {
        return $this->start([$this->tusk, $command, '--php', $this->php, ...$arguments])->finish();
    }

    public function php(string ...$arguments): Run
    {
        return $this->start([$this->php, ...$arguments])->finish();
    }

    /** @param list<string> $command */
    public function start(array $command, string $input = ''): Run
    {
        $environment = [
            'PHPRC' => $this->directory, 'PHP_INI_SCAN_DIR' => "$this->directory/conf.d",
            'XDG_CACHE_HOME' => getenv('TUSK_SCRATCH') . '/cache',
        ];
        return new Run($command, $input, $this->directory, $environment);
    }
}
