<?php

declare(strict_types=1);

namespace Tusk\Tests\Tools;

use Tusk\FastCgi\Client;
use Tusk\FastCgi\Request;
use Tusk\Paths\Builds;
use Tusk\Process\Process;

final class FastCgiTests
{
    /** @return iterable<string, array{mixed, mixed}> */
    public static function results(): iterable
    {
        $socket = sys_get_temp_dir() . '/tusk-tools-' . bin2hex(random_bytes(4));
        $server = new Process(['php-cgi' . Builds::SYSTEM, '-n', '-b', $socket]);
        $server->awaitListening("unix://$socket");
        $client = new Client($socket, headers: ['Accept-Language' => 'de']);
        $script = dirname(__DIR__) . '/fixtures/mirror.php';
        $seen = static fn (Request $request, string $part): mixed
            => json_decode($client->send($request)->body, true)[$part];

        yield 'a query' => [$seen(new Request($script, '/?a=1%262'), 'get'), ['a' => '1&2']];
        $fields = ['list' => ['x', 'y z'], 'long' => str_repeat('=', 400_000)];
        yield 'a form of many records' => [$seen(Request::form($script, '/', $fields), 'post') === $fields, true];
        yield "the client's header" => [$seen(new Request($script), 'language'), 'de'];
        yield 'its own header' => [$seen(new Request($script, headers: ['accept-language' => 'fr']), 'language'), 'fr'];

        $response = $client->send(new Request($script, '/?login'));
        yield 'a redirection' => [[$response->status(), $response->header('location')], [302, '/inner']];
        $both = ['role' => 'admin', 'user' => 'a b'];
        yield 'cookies' => [$seen(new Request($script, '/inner/page'), 'cookies'), $both];
        yield "a cookie's path" => [$seen(new Request($script, '/innermost'), 'cookies'), ['user' => 'a b']];
        $client->send(new Request($script, '/?logout'));
        yield 'a deleted cookie' => [$seen(new Request($script, '/inner'), 'cookies'), ['role' => 'admin']];

        $server->kill();
        unlink($socket);
        yield 'no server' => [$client->send(new Request($script))->complete, false];
    }
}
