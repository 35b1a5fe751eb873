<?php

declare(strict_types=1);

namespace Tusk\Bench;

/** The client's side of one FastCGI request. */
final class FastCgi
{
    private const BEGIN_REQUEST = 1;
    private const END_REQUEST = 3;
    private const PARAMS = 4;
    private const STDIN = 5;
    private const STDOUT = 6;
    private const STDERR = 7;
    private const RESPONDER = 1;
    private const HEADER_BYTES = 8;

    /**
     * @param resource $stream a new connection, which is closed afterwards
     * @return ?array{string, string} headers and body, or null if the server went away
     */
    public static function get(mixed $stream, string $script, string $uri): ?array
    {
        fwrite($stream, self::record(self::BEGIN_REQUEST, pack('nx6', self::RESPONDER))
            . self::record(self::PARAMS, self::parameters($script, $uri))
            . self::record(self::PARAMS, '')
            . self::record(self::STDIN, ''));
        $output = '';
        while (strlen($bytes = (string) stream_get_contents($stream, self::HEADER_BYTES)) === self::HEADER_BYTES) {
            $header = unpack('x/Ctype/x2/nlength/Cpadding', $bytes);
            $data = substr(stream_get_contents($stream, $header['length'] + $header['padding']), 0, $header['length']);
            if ($header['type'] === self::STDOUT) {
                $output .= $data;
            } elseif ($header['type'] === self::STDERR) {
                fwrite(STDERR, "$data\n");
            } elseif ($header['type'] === self::END_REQUEST) {
                fclose($stream);
                return explode("\r\n\r\n", $output, 2) + ['', ''];
            }
        }
        return null;
    }

    private static function record(int $type, string $data): string
    {
        return pack('CCnnxx', 1, $type, 1, strlen($data)) . $data;
    }

    private static function parameters(string $script, string $uri): string
    {
        $variables = [
            'GATEWAY_INTERFACE' => 'CGI/1.1', 'SERVER_PROTOCOL' => 'HTTP/1.1', 'SERVER_SOFTWARE' => 'measure',
            'SERVER_NAME' => 'bench.invalid', 'SERVER_PORT' => '80', 'HTTP_HOST' => 'bench.invalid',
            'HTTP_ACCEPT' => 'text/html', 'HTTP_USER_AGENT' => 'measure', 'REMOTE_ADDR' => '192.0.2.1',
            'REQUEST_METHOD' => 'GET', 'REQUEST_URI' => $uri, 'QUERY_STRING' => explode('?', $uri, 2)[1] ?? '',
            'DOCUMENT_ROOT' => dirname($script), 'SCRIPT_FILENAME' => $script, 'SCRIPT_NAME' => '/' . basename($script),
        ];
        $encoded = '';
        foreach ($variables as $name => $value) {
            $encoded .= pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
        }
        return $encoded;
    }
}
