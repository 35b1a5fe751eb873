<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

final class Response
{
    /** @param bool $complete false if the server closed the connection early, or took too long */
    public function __construct(
        public readonly string $body,
        public readonly bool $complete,
        public readonly bool $timedOut = false,
    ) {
    }
}
