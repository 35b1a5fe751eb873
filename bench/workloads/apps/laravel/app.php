<?php

// A small shop on the Laravel framework: routing, middleware, validation, Eloquent on SQLite, Blade.
return [
    'script' => 'index.php',
    'packages' => ['php-laravel-framework', 'php-sqlite3'],
    'extensions' => ['pdo_sqlite', 'mbstring', 'openssl'],
    'passes' => 3,
    // Each address, and a text that its page must contain.
    'requests' => [
        '/' => 'Page 1 of 9',
        '/categories/garden?sort=cents&page=2' => 'Page 2 of 2',
        '/products/47' => 'no. 47',
        '/api/products?min=2000&limit=25' => '"reviews"',
        '/report' => 'Kitchen',
    ],
    // Tokens against forged requests.
    'volatile' => ['/name="_token" value="\K\w+/'],
];
