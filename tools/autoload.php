<?php

declare(strict_types=1);

spl_autoload_register(static function (string $class): void {
    $folders = ['FastCgi' => 'fastcgi', 'Generator' => 'generator/src', 'Paths' => 'paths', 'Process' => 'process'];
    if (preg_match('/^Tusk\\\\(\w+)\\\\(.+)$/', $class, $match) && isset($folders[$match[1]])) {
        require __DIR__ . "/{$folders[$match[1]]}/" . strtr($match[2], '\\', '/') . '.php';
    }
});
