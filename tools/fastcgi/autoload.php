<?php

declare(strict_types=1);

spl_autoload_register(static function (string $class): void {
    if (preg_match('/^Tusk\\\\FastCgi\\\\(\w+)$/', $class, $match)) {
        require __DIR__ . "/$match[1].php";
    }
});
