<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** A file that returns a closure to time, or an application's directory. */
final class Workload
{
    private const GROUPS = ['kernels', 'libraries', 'others', 'features', 'apps'];
    private const EXTENSION_PACKAGES = ['php-mbstring', 'php-xml'];
    private const PACKAGES = [
        'commonmark' => ['php-league-commonmark'],
        'html5' => ['php-masterminds-html5'],
        'php_parser' => ['php-parser'],
        'phpseclib' => ['php-phpseclib3'],
        'twig' => ['php-twig'],
        'yaml' => ['php-symfony-yaml'],
        'json_schema' => ['php-json-schema'],
        'sql_parser' => ['php-phpmyadmin-sql-parser'],
        'vobject' => ['php-sabre-vobject'],
    ];

    public readonly string $name;
    public readonly string $group;

    private function __construct(public readonly string $path)
    {
        $this->name = basename($path, '.php');
        $this->group = basename(dirname($path));
    }

    /**
     * @param list<string> $names groups, workloads or GROUP/WORKLOAD; none means all
     * @return list<self>
     */
    public static function select(array $names): array
    {
        $all = self::all();
        $selected = $names ? [] : $all;
        foreach ($names as $name) {
            $selected += array_filter($all, fn(self $each): bool => $each->answersTo($name))
                ?: throw new \InvalidArgumentException(
                    "no workload $name; there are: " . implode(' ', array_column($all, 'name')),
                );
        }
        ksort($selected);
        return array_values($selected);
    }

    public function isApplication(): bool
    {
        return is_dir($this->path);
    }

    /** @return array<string, mixed> what an application's app.php says */
    public function specification(): array
    {
        return $this->isApplication() ? require "$this->path/app.php" : [];
    }

    /** @return list<string> the Debian packages that it needs */
    public function packages(): array
    {
        $own = $this->specification()['packages'] ?? self::PACKAGES[$this->name] ?? null;
        return $own === null ? [] : [...self::EXTENSION_PACKAGES, ...$own];
    }

    private function answersTo(string $name): bool
    {
        return in_array(preg_replace('/\.php$/', '', $name), [$this->group, $this->name, "$this->group/$this->name"]);
    }

    /** @return list<self> */
    private static function all(): array
    {
        $paths = [];
        foreach (self::GROUPS as $group) {
            $directory = dirname(__DIR__) . "/workloads/$group";
            array_push($paths, ...glob("$directory/*.php"), ...glob("$directory/*", GLOB_ONLYDIR));
        }
        return array_map(fn(string $path): self => new self($path), $paths);
    }
}
