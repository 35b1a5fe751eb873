<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

/** One GET request over its own FastCGI connection. It is sent at once, so that many can be under way. */
final class Exchange
{
    private const BEGIN_REQUEST = 1;
    private const END_REQUEST = 3;
    private const PARAMS = 4;
    private const STDIN = 5;
    private const STDOUT = 6;
    private const RESPONDER = 1;
    private const HEADER_BYTES = 8;

    /** @var resource|false false once the exchange is over */
    public $socket;
    private string $unparsed = '';
    private string $output = '';
    private bool $complete = false;

    public function __construct(string $socketPath, string $script, string $query = '')
    {
        $this->socket = @stream_socket_client("unix://$socketPath");
        if ($this->socket === false) {
            return;
        }
        $parameters = self::pair('SCRIPT_FILENAME', $script) . self::pair('QUERY_STRING', $query)
            . self::pair('REQUEST_METHOD', 'GET') . self::pair('REDIRECT_STATUS', '200');
        @fwrite($this->socket, self::record(self::BEGIN_REQUEST, pack('nx6', self::RESPONDER))
            . self::record(self::PARAMS, $parameters) . self::record(self::PARAMS, '') . self::record(self::STDIN, ''));
        stream_set_blocking($this->socket, false);
        stream_set_read_buffer($this->socket, 0);
    }

    /** Waits for the end of the exchange. */
    public function response(float $seconds): Response
    {
        $deadline = microtime(true) + $seconds;
        while ($this->socket !== false && ($left = $deadline - microtime(true)) > 0) {
            self::advance([$this], $left);
        }
        return new Response($this->body(), $this->complete, $this->socket !== false);
    }

    /** The body as far as it has come. */
    public function body(): string
    {
        return explode("\r\n\r\n", $this->output, 2)[1] ?? '';
    }

    /**
     * Waits until one of them has news, and reads it.
     *
     * @param array<self> $exchanges
     */
    public static function advance(array $exchanges, float $seconds): void
    {
        $sockets = array_filter(array_map(static fn (self $each) => $each->socket, $exchanges));
        $none = null;
        if ($sockets !== [] && @stream_select($sockets, $none, $none, 0, (int) ($seconds * 1e6))) {
            foreach (array_keys($sockets) as $key) {
                $exchanges[$key]->receive();
            }
        }
    }

    private function receive(): void
    {
        $bytes = (string) @fread($this->socket, 1 << 18);
        $this->unparsed .= $bytes;
        $at = 0;
        while (strlen($this->unparsed) - $at >= self::HEADER_BYTES) {
            $header = unpack('x/Ctype/x2/nlength/Cpadding', $this->unparsed, $at);
            $end = $at + self::HEADER_BYTES + $header['length'] + $header['padding'];
            if ($end > strlen($this->unparsed)) {
                break;
            }
            if ($header['type'] === self::STDOUT) {
                $this->output .= substr($this->unparsed, $at + self::HEADER_BYTES, $header['length']);
            }
            $this->complete = $this->complete || $header['type'] === self::END_REQUEST;
            $at = $end;
        }
        $this->unparsed = substr($this->unparsed, $at);
        if ($this->complete || ($bytes === '' && feof($this->socket))) {
            fclose($this->socket);
            $this->socket = false;
        }
    }

    private static function record(int $type, string $content): string
    {
        return pack('CCnnx2', 1, $type, 1, strlen($content)) . $content;
    }

    private static function pair(string $name, string $value): string
    {
        return pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
    }
}
