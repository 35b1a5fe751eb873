<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

/** One visitor, who waits for each response and keeps its cookies. Redirections are left to the caller. */
final class Client
{
    /** @param array<string, string> $headers go with every request that does not have its own */
    public function __construct(
        private readonly string $socketPath,
        private readonly float $seconds = 60,
        private readonly array $headers = [],
        public readonly CookieJar $cookies = new CookieJar(),
    ) {
    }

    public function send(Request $request): Response
    {
        $request = $request->withDefaultHeaders($this->cookies->headersFor($request) + $this->headers);
        $response = (new Exchange($this->socketPath, $request))->response($this->seconds);
        $this->cookies->store($request, $response);
        return $response;
    }
}
