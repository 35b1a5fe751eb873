<?php

declare(strict_types=1);

use Workload\Step;
use Workload\Visitor;

return static function (int $round): array {
    $product = static fn(int $offset): int => ($round * 13 + $offset * 41) % 180 + 1;
    $logIn = static fn(string $name, array $more = []): array => [
        Step::get('/account/orders', 'Log in'),
        Step::submit('#login', ['email' => $name], 'validation.email'),
        Step::submit('#login', ['email' => "$name@bench.invalid", 'password' => 'guesswork'], 'We know nobody'),
        Step::submit('#login', ['password' => "$name-password"] + $more, 'Your orders'),
    ];
    $logOut = [Step::get('/account/orders?page=2', 'Your orders'), Step::submit('#logout', [], 'Come again')];
    $buy = static fn(int $offset): array => [
        Step::get('/account/orders/create', 'Your basket'),
        Step::submit('#add', ['product' => '999', 'quantity' => '0'], 'validation.exists'),
        Step::submit('#add', ['product' => (string) $product($offset)], "o. {$product($offset)}<"),
        Step::submit('#add', ['product' => (string) $product($offset + 1), 'quantity' => '3'], 'stars in'),
        Step::submit('#buy', ['address[street]' => " Quay $round ", 'address[postcode]' => 'none', 'delivery' => 'soon'], 'validation.regex'),
        Step::submit('#buy', [
            'address[postcode]' => '25813', 'address[town]' => 'Husum', 'terms' => true,
            'delivery' => gmdate('Y-m-d', gmmktime(0, 0, 0, 2, 17 * $round, 2023)),
        ], 'Thank you'),
    ];
    $json = ['Accept' => 'application/json'];

    return [
        'reader' => new Visitor([
            Step::get('/', 'Page 1 of 9'),
            Step::get('/?page=' . ($round % 8 + 2), ' of 9'),
            Step::get('/?sort=cents&page=9', 'Page 9 of 9'),
            Step::get('/categories/garden?sort=cents&page=2', 'Page 2 of 2'),
            Step::get('/categories/' . ['tools', 'paper', 'lamps'][$round % 3], 'Page 1 of 2'),
            Step::get('/categories/cellar', 'Not Found', 404),
            Step::get("/products/{$product(0)}", "no. {$product(0)}"),
            Step::get('/products/cheap', 'Not Found', 404),
            Step::get('/report', 'Kitchen'),
            Step::post('/report', [], 'Method Not Allowed', 405),
            Step::post('/account/login', ['email' => 'ada@bench.invalid'], 'Page Expired', 419),
        ]),
        'program' => new Visitor([
            Step::get('/api/products?limit=10&min=' . 1000 * ($round % 30), '"reviews"', headers: $json),
            Step::get('/api/products?min=-1&limit=many', 'validation.integer', 422, $json),
            Step::get('/?sort=colour', 'validation.in', 422, $json),
            Step::get('/products/999', 'No query results', 404, $json),
            Step::get('/account/orders/1', 'Unauthenticated', 401, $json),
        ]),
        'customer' => new Visitor([
            $buy(1),
            [...$buy(3), Step::submit('#cancel', [], 'is cancelled')],
            Step::get('/account/orders/1', 'unauthorized', 403),
            Step::get('/account/orders/2', '"pivot"', headers: $json),
            Step::get('/account/stock', 'unauthorized', 403),
        ], $logIn('ben'), $logOut),
        'staff' => new Visitor([
            Step::get('/account/stock', 'Running low'),
            Step::get('/account/orders/2', 'Quay 1'),
            Step::get('/account/orders/9999', 'Not Found', 404),
            [
                Step::get("/account/stock/{$product(5)}/edit", 'options[finish]'),
                Step::submit('#product', ['stock' => '-3', 'options[finish]' => 'b4re'], 'validation.alpha'),
                Step::submit('#product', ['stock' => (string) ($round % 4), 'options[finish]' => 'bare'], 'Saved'),
            ],
        ], $logIn('ada', ['remember' => true]), $logOut),
    ];
};
