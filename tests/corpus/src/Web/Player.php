<?php

declare(strict_types=1);

namespace Tusk\Tests\Corpus\Web;

use Tusk\FastCgi\Request;
use Tusk\FastCgi\Response;
use Tusk\Process\Limits;
use Tusk\Process\Process;
use Tusk\Tests\Corpus\Php;
use Tusk\Tests\Corpus\Program;
use Tusk\Tests\Corpus\Transcript;

/** Plays an application's visitors against one new php-cgi process, and records every page. */
final class Player implements Program
{
    private const SETTINGS = [
        'opcache.validate_timestamps=0', 'allow_url_fopen=0', 'output_buffering=0', 'expose_php=0',
        // Warnings and deprecations reach the request's error stream, and are compared too.
        'error_reporting=-1', 'display_errors=0', 'log_errors=1', 'session.gc_probability=0',
    ];
    /** The clock, and the values of cookies, which hold tokens. The next request shows whether those work. */
    private const VOLATILE_HEADERS = [
        '/^(Date|Expires|Last-Modified): \K[^\r]*/mi',
        '/^Set-Cookie: [^=]*=\K[^;\r]*|; (expires|Max-Age)=\K[^;\r]*/mi',
    ];
    private const ENVIRONMENT = ['PHP_FCGI_CHILDREN' => '0', 'PHP_FCGI_MAX_REQUESTS' => '0'];

    private Instance $instance;
    private string $socket;
    /** @var array<string, string> */
    private array $pages;

    public function __construct(private readonly Application $application, private readonly int $leastRequests)
    {
    }

    public function packages(): array
    {
        return [...Browser::PACKAGES, ...$this->application->specification['packages']];
    }

    public function extensions(): array
    {
        return $this->application->specification['extensions'];
    }

    public function isShuffled(): bool
    {
        return true;
    }

    public function prepare(string $directory): void
    {
        $this->instance = new Instance($this->application, "$directory/site");
        $this->socket = "$directory/site/cgi.sock";
    }

    public function run(Php $php, int $seed): Transcript
    {
        $this->pages = [];
        $this->instance->startAfresh();
        $command = [...$php->command('php-cgi', self::SETTINGS), '-b', $this->socket];
        $server = new Process($command, new Limits(seconds: null), Process::CAPTURED, self::ENVIRONMENT);
        try {
            $server->awaitListening("unix://$this->socket");
            $this->play(new Itinerary($this->application, $seed));
            $server->stop();
            $isOrderly = in_array($server->wait(), [0, 128 + SIGTERM], true);
            return new Transcript($this->pages, $isOrderly ? null : "at its end, php-cgi {$server->ending()}");
        } catch (Derailed $problem) {
            $ending = $server->endsWithin(1) ? "php-cgi {$server->ending()}\n{$server->errors()}" : '';
            $lastPage = substr((string) end($this->pages), 0, 600);
            $where = 'after ' . count($this->pages) . ' pages';
            return new Transcript($this->pages, "$where, {$problem->getMessage()}\n" . ($ending ?: $lastPage));
        } finally {
            $server->kill();
            $this->instance->stop();
        }
    }

    private function play(Itinerary $itinerary): void
    {
        for ($round = 1; count($this->pages) < $this->leastRequests; $round++) {
            $browsers = [];
            foreach ($itinerary->round($round) as $visitor => $step) {
                $record = fn (Request $request, Response $response) => $this->record($visitor, $request, $response);
                $browsers[$visitor] ??= new Browser($this->instance, $this->socket, $record);
                $browsers[$visitor]->take($step);
            }
        }
    }

    private function record(string $visitor, Request $request, Response $response): void
    {
        $number = count($this->pages) + 1;
        $name = "request $number, by $visitor: $request->method {$request->path()}";
        $head = preg_replace(self::VOLATILE_HEADERS, '', $response->head);
        $page = "$request->uri\n$head\n$response->errors\n$response->body";
        $this->pages[$name] = $this->application->masked($page);
    }
}
