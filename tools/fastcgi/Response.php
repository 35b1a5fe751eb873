<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

final class Response
{
    /** The header lines, as they were sent. */
    public readonly string $head;
    public readonly string $body;

    /**
     * @param string $errors what PHP logged to the request's error stream
     * @param bool $complete false if the server closed the connection early, or took too long
     */
    public function __construct(
        string $output,
        public readonly string $errors,
        public readonly bool $complete,
        public readonly bool $timedOut,
    ) {
        [$this->head, $this->body] = explode("\r\n\r\n", $output, 2) + [1 => ''];
    }

    public function status(): int
    {
        return (int) ($this->header('Status') ?? 200);
    }

    public function header(string $name): ?string
    {
        return $this->headers($name)[0] ?? null;
    }

    /** @return list<string> the value of each header with that name */
    public function headers(string $name): array
    {
        preg_match_all('/^' . preg_quote($name, '/') . ':[ \t]*([^\r\n]*)/mi', $this->head, $matches);
        return $matches[1];
    }
}
