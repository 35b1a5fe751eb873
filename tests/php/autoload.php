<?php

declare(strict_types=1);

require __DIR__ . '/../../tools/autoload.php';
spl_autoload_register(function (string $class): void {
    require __DIR__ . '/src/' . substr($class, strlen('Tusk\\Tests\\')) . '.php';
});
