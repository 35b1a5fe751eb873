<?php

declare(strict_types=1);

require __DIR__ . '/../server/autoload.php';
spl_autoload_register(function (string $class): void {
    if (preg_match('/^Tusk\\\\Tests\\\\Threads\\\\(\w+)$/', $class, $match)) {
        require __DIR__ . "/src/$match[1].php";
    }
});
