<?php

declare(strict_types=1);

require_once __DIR__ . '/../fastcgi/autoload.php';

spl_autoload_register(static function (string $class): void {
    if (preg_match('/^Tusk\\\\Generator\\\\(.+)$/', $class, $match)) {
        require __DIR__ . '/src/' . strtr($match[1], '\\', '/') . '.php';
    }
});
