<?php

declare(strict_types=1);

namespace Workload;

/** One thing that a visitor does in a browser, and what the page must say after any redirections. */
final class Step
{
    public const OPEN = 'open';
    public const FOLLOW = 'follow';
    public const SUBMIT = 'submit';

    /**
     * @param string $target an address, or a CSS selector in the last page
     * @param array<string, string|list<string>|bool> $fields
     * @param array<string, string> $headers
     */
    private function __construct(
        public readonly string $action,
        public readonly string $target,
        public readonly string $text,
        public readonly int $status,
        public readonly array $fields = [],
        public readonly string $method = 'GET',
        public readonly array $headers = [],
        public readonly string $body = '',
    ) {
    }

    /** @param array<string, string> $headers */
    public static function get(string $address, string $text, int $status = 200, array $headers = []): self
    {
        return new self(self::OPEN, $address, $text, $status, headers: $headers);
    }

    /**
     * @param array<string, mixed> $fields
     * @param array<string, string> $headers
     */
    public static function post(string $address, array $fields, string $text, int $status = 200, array $headers = []): self
    {
        $headers += ['Content-Type' => 'application/x-www-form-urlencoded'];
        return self::send('POST', $address, http_build_query($fields), $text, $status, $headers);
    }

    /**
     * @param array<mixed> $data
     * @param array<string, string> $headers
     */
    public static function json(string $method, string $address, array $data, string $text, int $status = 200, array $headers = []): self
    {
        $headers += ['Content-Type' => 'application/json', 'Accept' => 'application/json'];
        return self::send($method, $address, json_encode($data), $text, $status, $headers);
    }

    /** @param array<string, string> $headers */
    public static function send(string $method, string $address, string $body, string $text, int $status = 200, array $headers = []): self
    {
        return new self(self::OPEN, $address, $text, $status, [], $method, $headers, $body);
    }

    /** Follows a link of the last page, with whatever token it holds. */
    public static function follow(string $link, string $text, int $status = 200): self
    {
        return new self(self::FOLLOW, $link, $text, $status);
    }

    /**
     * Sends a form of the last page, with its hidden fields and defaults.
     *
     * @param string $formOrButton a CSS selector
     * @param array<string, string|list<string>|bool> $fields by their names in the HTML; a bool ticks a box or not
     */
    public static function submit(string $formOrButton, array $fields, string $text, int $status = 200): self
    {
        return new self(self::SUBMIT, $formOrButton, $text, $status, $fields);
    }
}
