<?php

declare(strict_types=1);

namespace Tusk\Tests;

/** A test in the PHP project's format. The interpreter's output stands in for the expected one. */
final class Phpt
{
    /** @var array<string, string> */
    private readonly array $sections;

    public function __construct(private readonly string $path)
    {
        preg_match_all('/^--([A-Z_]+)--\r?\n(.*?)(?=^--[A-Z_]+--\r?$|\z)/ms', file_get_contents($path), $found);
        $this->sections = array_combine($found[1], $found[2]);
    }

    /** @return list<string> */
    public function lines(string $section): array
    {
        $text = strtr($this->sections[$section] ?? '', ['{PWD}' => dirname($this->path), '{TMP}' => self::scratch()]);
        return array_values(preg_grep('/^\w/', explode("\n", $text)));
    }

    public function expectsNothing(): bool
    {
        return trim($this->sections['EXPECT'] ?? $this->sections['EXPECTF']) === '';
    }

    /** Puts a section's code beside the test, where it finds its includes. Null if there is no such section. */
    public function script(string $section): ?string
    {
        if (!isset($this->sections[$section])) {
            return null;
        }
        $script = preg_replace('/\.phpt$/', $section === 'FILE' ? '.php' : '.skip.php', $this->path);
        // Another run of the suite may be reading it.
        if (!is_file($script)) {
            file_put_contents($draft = "$script." . getmypid(), $this->sections[$section]);
            rename($draft, $script);
        }
        return $script;
    }

    private static function scratch(): string
    {
        static $scratch = new ScratchDirectory();
        return $scratch->path;
    }
}
