<?php

declare(strict_types=1);

namespace Tusk\FastCgi;

/** One request over its own FastCGI connection. It is sent at once, so that many can be under way. */
final class Exchange
{
    private const BEGIN_REQUEST = 1;
    private const END_REQUEST = 3;
    private const PARAMS = 4;
    private const STDIN = 5;
    private const STDOUT = 6;
    private const STDERR = 7;
    private const RESPONDER = 1;
    private const HEADER_BYTES = 8;
    private const RECORD_BYTES = 0xffff;

    /** @var resource|false false once the exchange is over */
    private mixed $socket;
    private string $unsent;
    private string $unparsed = '';
    /** @var array<int, string> by type of record */
    private array $received = [self::STDOUT => '', self::STDERR => ''];
    private bool $complete = false;

    public function __construct(string $socketPath, Request $request)
    {
        $this->unsent = self::encode($request);
        $this->socket = @stream_socket_client("unix://$socketPath");
        if ($this->socket !== false) {
            stream_set_blocking($this->socket, false);
            stream_set_read_buffer($this->socket, 0);
            $this->send();
        }
    }

    public function isOver(): bool
    {
        return $this->socket === false;
    }

    /** Waits for the end of the exchange, and returns as much as has come by then. */
    public function response(float $seconds): Response
    {
        $deadline = microtime(true) + $seconds;
        while (!$this->isOver() && ($left = $deadline - microtime(true)) > 0) {
            self::advance([$this], $left);
        }
        [self::STDOUT => $output, self::STDERR => $errors] = $this->received;
        return new Response($output, $errors, $this->complete, !$this->isOver());
    }

    /**
     * Waits until one of them can go on, and lets it.
     *
     * @param array<self> $exchanges
     */
    public static function advance(array $exchanges, float $seconds): void
    {
        $readable = array_filter(array_map(static fn (self $each): mixed => $each->socket, $exchanges));
        $hasUnsent = static fn (int|string $key): bool => $exchanges[$key]->unsent !== '';
        $writable = array_filter($readable, $hasUnsent, ARRAY_FILTER_USE_KEY);
        $none = null;
        if ($readable !== [] && @stream_select($readable, $writable, $none, 0, (int) ($seconds * 1e6))) {
            foreach (array_keys($writable) as $key) {
                $exchanges[$key]->send();
            }
            foreach (array_keys($readable) as $key) {
                $exchanges[$key]->receive();
            }
        }
    }

    private function send(): void
    {
        $sent = @fwrite($this->socket, $this->unsent);
        $this->unsent = $sent === false ? '' : substr($this->unsent, $sent);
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
            if (isset($this->received[$header['type']])) {
                $content = substr($this->unparsed, $at + self::HEADER_BYTES, $header['length']);
                $this->received[$header['type']] .= $content;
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

    private static function encode(Request $request): string
    {
        $bytes = self::record(self::BEGIN_REQUEST, pack('nx6', self::RESPONDER));
        // PHP wants each pair within one record.
        $pairs = '';
        foreach ($request->cgiVariables() as $name => $value) {
            $pair = pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
            if ($pairs !== '' && strlen($pairs) + strlen($pair) > self::RECORD_BYTES) {
                [$bytes, $pairs] = [$bytes . self::record(self::PARAMS, $pairs), ''];
            }
            $pairs .= $pair;
        }
        $bytes .= self::record(self::PARAMS, $pairs) . self::record(self::PARAMS, '');
        foreach (str_split($request->body, self::RECORD_BYTES) as $part) {
            $bytes .= self::record(self::STDIN, $part);
        }
        return $bytes . self::record(self::STDIN, '');
    }

    private static function record(int $type, string $content): string
    {
        return strlen($content) <= self::RECORD_BYTES
            ? pack('CCnnx2', 1, $type, 1, strlen($content)) . $content
            : throw new \LengthException('a header does not fit into a FastCGI record');
    }
}
