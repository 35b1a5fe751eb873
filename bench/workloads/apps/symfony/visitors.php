<?php

declare(strict_types=1);

use Workload\Step;
use Workload\Visitor;

return static function (int $round): array {
    // Every tenth story is a draft.
    $story = static fn(int $offset): string => 'story-' . (10 * (($round + $offset) % 9) + 1 + ($round * 4 + $offset) % 9);
    $logIn = static fn(string $name, array $more = []): array => [
        Step::get('/en/desk', 'Log in'),
        Step::submit('#login', ['_username' => $name, '_password' => 'wrong'], 'Invalid credentials'),
        Step::submit('#login', ['_username' => $name, '_password' => "$name-password"] + $more, 'Your desk'),
    ];
    $logOut = [Step::get('/en/desk/2', 'Page 2'), Step::follow('#logout', 'Log in')];
    $comment = static fn(string $email, string $body): array
        => ['comment[name]' => 'Dora Lind', 'comment[email]' => $email, 'comment[body]' => $body, 'comment[stars]' => (string) ($round % 5 + 1)];
    $subscription = static fn(string $iban, string $price): array => [
        'subscription[email][first]' => 'dora@bench.invalid', 'subscription[email][second]' => 'dora@bench.invalid',
        'subscription[address][town]' => 'Husum', 'subscription[address][country]' => 'DE', 'subscription[iban]' => $iban,
        'subscription[price]' => $price, 'subscription[gifts][1]' => 'emil@bench.invalid', 'subscription[terms]' => true,
    ];
    $token = ['X-Token' => 'cleo:cleo-password'];

    return [
        'reader' => new Visitor([
            Step::get('/', 'Page 1 of 9'),
            Step::get('/en/' . ($round % 8 + 2), 'Latest'),
            Step::get('/fr/3', 'Page 3 sur 9'),
            Step::get('/de/sections/garden/2', 'Seite 2'),
            Step::get('/en/sections/travel', 'Travel'),
            Step::get('/en/sections/cellar', 'No such section', 404),
            Step::get('/fr/tags/' . ['boats', 'maps', 'tools'][$round % 3], 'en tout'),
            Step::get("/fr/articles/{$story(0)}", 'commentaire'),
            Step::get('/en/articles/story-10', 'Log in'),
            Step::get('/en/articles/lost', 'No such article', 404),
            Step::get('/en/nowhere/at/all', 'No route found', 404),
            Step::get('/de/feed.xml', '<entry>'),
            [
                Step::get('/en/search', 'Anywhere'),
                Step::submit('#form', ['find[words]' => 'a'], 'too short', 422),
                Step::submit('#form', ['find[words]' => 'Lantern  river', 'find[section]' => 'workshop', 'find[tags][1]' => true], 'Found'),
            ],
        ]),
        'subscriber' => new Visitor([
            [
                Step::get("/de/articles/{$story(1)}", 'Lesezeit'),
                Step::submit('#form', $comment('dora at home', 'Bilge!'), 'Bitte verzichten', 422),
                Step::submit('#form', $comment('dora@bench.invalid', "I read this in round $round,\nand <liked> it."), 'Danke'),
            ],
            Step::post("/en/articles/{$story(2)}", ['comment' => ['name' => 'Nobody', 'stars' => 2]], 'CSRF token is invalid', 422),
            [
                Step::get('/de/receipt', 'Nothing was ordered', 404),
                Step::get('/de/subscribe', 'Abonnieren'),
                Step::submit('#form', $subscription('DE00 1234', 'viel'), 'IBAN', 422),
                Step::submit('#form', $subscription('DE02120300000000202051', (5 + $round % 40) . ',50'), 'Sie zahlen'),
            ],
        ]),
        'writer' => new Visitor([
            [
                Step::get('/en/desk/new', 'first words'),
                Step::submit('#form', ['article[title]' => 'Story 7', 'article[tags]' => 'a b c d e'], 'already used', 422),
                Step::submit('#form', [
                    'article[title]' => "Über Ebbe & Flut $round", 'article[body]' => "# Tides\n\nThey *turn* twice.\n\n1. ebb\n2. flood",
                    'article[section]' => 'garden', 'article[date][month]' => '2', 'article[tags]' => 'tides, moon',
                ], 'It is saved'),
                Step::submit('#submit', [], 'State: submitted'),
                Step::post("/en/desk/articles/uber-ebbe-and-flut-$round/publish", [], 'is not enabled'),
                Step::get("/en/articles/uber-ebbe-and-flut-$round", '<em>turn</em>'),
                Step::get("/de/desk/articles/uber-ebbe-and-flut-$round", 'Bearbeiten'),
                Step::submit('#delete', [], 'Es ist gelöscht'),
            ],
            Step::get('/en/desk/authors', 'Access Denied', 403),
            Step::get('/en/desk/articles/story-3', 'Access Denied', 403),
            Step::get('/en/articles/story-10', 'Story 10'),
            [
                Step::get('/en/profile', 'Your profile'),
                Step::submit('#form', ['form[address][postcode]' => '?', 'form[current]' => 'guess'], 'current password', 422),
                Step::submit('#form', ['form[address][postcode]' => "YO$round", 'form[current]' => 'ben-password'], 'It is saved'),
            ],
        ], $logIn('ben'), $logOut),
        'editor' => new Visitor([
            Step::get('/de/desk/authors', 'Autoren'),
            Step::get('/fr/desk/3', 'Page 3 sur'),
            [
                Step::get('/en/desk/articles/story-20', 'State: draft'),
                Step::submit('#form', ['article[summary]' => "Read again in round $round."], 'It is saved'),
                Step::submit('#submit', [], 'State: submitted'),
                Step::submit('#publish', [], 'State: published'),
                Step::submit('#withdraw', [], 'State: draft'),
            ],
            [Step::get('/en/desk?_switch_user=cleo', 'Writer cleo'), Step::follow('#return', 'Editor ada')],
        ], $logIn('ada', ['_remember_me' => true]), $logOut),
        'program' => new Visitor([
            Step::get('/api/articles.json?page=' . ($round % 9 + 1), '"display_name"'),
            Step::get('/api/articles.csv', 'author.display_name'),
            Step::get('/api/articles.yaml?page=2', 'section: '),
            Step::get("/api/articles/{$story(3)}.xml", '<rating>'),
            Step::get('/api/articles/lost.json', 'Not Found', 404),
            Step::json('PUT', '/api/articles.json', [], 'Method Not Allowed', 405),
            Step::json('POST', '/api/articles.json', [], 'Unauthorized', 401),
            Step::json('POST', '/api/articles.json', [], 'refused', 401, ['X-Token' => 'cleo:guess']),
            Step::json('POST', '/api/articles.json', ['title' => 'Hm', 'summary' => 'Hm'], 'violations', 422, $token),
            Step::json('POST', '/api/articles.json', ['title' => ['a list']], 'unreadable', 400, $token),
            [
                Step::json('POST', '/api/articles.json', ['title' => "Wire $round", 'body' => 'News.', 'section' => 'travel'], 'wire-', 200, $token),
                Step::send('PATCH', "/api/articles/wire-$round.xml", '<article><date>2022-02-03</date></article>', '2022-02-03', 200, $token + ['Content-Type' => 'text/xml']),
                Step::json('DELETE', "/api/articles/wire-$round", [], 'deleted', 200, $token),
            ],
        ]),
    ];
};
