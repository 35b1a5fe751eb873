<?php

$providers = array_map(fn($name) => "Illuminate\\$name\\{$name}ServiceProvider", [
    'Auth', 'Cache', 'Cookie', 'Database', 'Encryption', 'Filesystem', 'Pagination',
    'Pipeline', 'Session', 'Translation', 'Validation', 'View',
]);

return [
    'app' => [
        'name' => 'Harbour Shop', 'env' => 'production', 'debug' => false, 'url' => 'http://bench.invalid',
        'timezone' => 'UTC', 'locale' => 'en', 'fallback_locale' => 'en',
        'key' => 'base64:' . base64_encode(random_bytes(32)), 'cipher' => 'AES-256-CBC',
        'providers' => [...$providers, Illuminate\Foundation\Providers\FoundationServiceProvider::class, Shop\Routes::class],
        'aliases' => ['Str' => Illuminate\Support\Str::class],
    ],
    'cache' => ['default' => 'array', 'stores' => ['array' => ['driver' => 'array']]],
    'database' => [
        'default' => 'shop',
        'connections' => ['shop' => ['driver' => 'sqlite', 'database' => __DIR__ . '/storage/shop.sqlite']],
    ],
    'logging' => ['default' => 'server', 'channels' => ['server' => ['driver' => 'errorlog']]],
    'session' => [
        'driver' => 'array', 'lifetime' => 120, 'expire_on_close' => false, 'encrypt' => false,
        'lottery' => [0, 100], 'cookie' => 'shop_session', 'path' => '/', 'domain' => null, 'secure' => false,
    ],
    'view' => ['paths' => [__DIR__ . '/views'], 'compiled' => __DIR__ . '/storage/views'],
];
