<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

/** An HTTP request, and the script that a web server would hand it to. */
final class Request
{
    public const HOST = 'tusk.invalid';

    /**
     * @param string $script the file's path
     * @param string $uri path and query
     * @param array<string, string> $headers by name
     * @param array<string, string> $variables CGI variables that add to the usual ones or replace them, such as
     *     PATH_INFO, or SCRIPT_NAME and DOCUMENT_ROOT for a script in a subdirectory
     */
    public function __construct(
        public readonly string $script,
        public readonly string $uri = '/',
        public readonly string $method = 'GET',
        public readonly array $headers = [],
        public readonly string $body = '',
        public readonly array $variables = [],
    ) {
    }

    /**
     * @param array<string, mixed> $fields
     * @param array<string, string> $headers
     * @param array<string, string> $variables
     */
    public static function form(
        string $script,
        string $uri,
        array $fields,
        array $headers = [],
        array $variables = [],
    ): self {
        $headers += ['Content-Type' => 'application/x-www-form-urlencoded'];
        return new self($script, $uri, 'POST', $headers, http_build_query($fields), $variables);
    }

    /** @param array<string, string> $headers for those that the request lacks */
    public function withDefaultHeaders(array $headers): self
    {
        $all = array_change_key_case($this->headers) + array_change_key_case($headers);
        return new self($this->script, $this->uri, $this->method, $all, $this->body, $this->variables);
    }

    public function path(): string
    {
        return explode('?', $this->uri, 2)[0];
    }

    /** @return array<string, string> */
    public function cgiVariables(): array
    {
        $headers = ['HTTP_HOST' => self::HOST, 'HTTP_ACCEPT' => 'text/html', 'HTTP_USER_AGENT' => 'tusk'];
        foreach ($this->headers as $name => $value) {
            $variable = strtoupper(strtr($name, '-', '_'));
            $headers[$variable === 'CONTENT_TYPE' ? $variable : "HTTP_$variable"] = $value;
        }
        if ($this->body !== '' || $this->method === 'POST') {
            $headers['CONTENT_LENGTH'] = (string) strlen($this->body);
        }
        return $this->variables + $headers + [
            'GATEWAY_INTERFACE' => 'CGI/1.1',
            'SERVER_PROTOCOL' => 'HTTP/1.1',
            'SERVER_SOFTWARE' => 'tusk',
            'SERVER_NAME' => explode(':', $headers['HTTP_HOST'])[0],
            'SERVER_PORT' => explode(':', $headers['HTTP_HOST'])[1] ?? '80',
            'REMOTE_ADDR' => '192.0.2.1',
            'REDIRECT_STATUS' => '200',
            'REQUEST_METHOD' => $this->method,
            'REQUEST_URI' => $this->uri,
            'QUERY_STRING' => explode('?', $this->uri, 2)[1] ?? '',
            'DOCUMENT_ROOT' => dirname($this->script),
            'SCRIPT_FILENAME' => $this->script,
            'SCRIPT_NAME' => '/' . basename($this->script),
        ];
    }
}
