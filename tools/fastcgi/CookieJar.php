<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

/** One visitor's cookies for one host. A cookie lasts until the server deletes it, so that runs can be repeated. */
final class CookieJar
{
    /** @var array<string, array<string, string>> values by path and name */
    private array $cookies = [];

    public function store(Request $request, Response $response): void
    {
        foreach ($response->headers('Set-Cookie') as $line) {
            $parts = array_map(self::nameAndValue(...), explode(';', $line));
            [$name, $value] = array_shift($parts);
            $attributes = array_change_key_case(array_column($parts, 1, 0));
            $path = str_starts_with($attributes['path'] ?? '', '/') ? $attributes['path'] : self::folderOf($request);
            if (self::isDeletion($attributes)) {
                unset($this->cookies[$path][$name]);
            } else {
                $this->cookies[$path][$name] = $value;
            }
        }
    }

    /** @return array<string, string> a Cookie header, if any cookie is meant for the request */
    public function headersFor(Request $request): array
    {
        uksort($this->cookies, static fn (string $a, string $b): int => strlen($b) <=> strlen($a));
        $pairs = [];
        foreach ($this->cookies as $path => $values) {
            $covers = $request->path() === $path || str_starts_with($request->path(), rtrim($path, '/') . '/');
            foreach ($covers ? $values : [] as $name => $value) {
                $pairs[] = "$name=$value";
            }
        }
        return $pairs === [] ? [] : ['Cookie' => implode('; ', $pairs)];
    }

    /** As it was sent, so perhaps URL-encoded. */
    public function value(string $name): ?string
    {
        return array_column($this->cookies, $name)[0] ?? null;
    }

    /** @return array{string, string} */
    private static function nameAndValue(string $text): array
    {
        return array_map(trim(...), explode('=', $text, 2)) + [1 => ''];
    }

    private static function folderOf(Request $request): string
    {
        return substr($request->path(), 0, (int) strrpos($request->path(), '/')) ?: '/';
    }

    /** @param array<string, string> $attributes */
    private static function isDeletion(array $attributes): bool
    {
        if (isset($attributes['max-age'])) {
            return (int) $attributes['max-age'] <= 0;
        }
        $expiry = strtotime($attributes['expires'] ?? '');
        return $expiry !== false && $expiry < time();
    }
}
