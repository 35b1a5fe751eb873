<?php

declare(strict_types=1);

require_once __DIR__ . '/../../tools/autoload.php';
require __DIR__ . '/../../bench/workloads/support/Step.php';
require __DIR__ . '/../../bench/workloads/support/Visitor.php';

spl_autoload_register(static function (string $class): void {
    if (preg_match('/^Tusk\\\\Tests\\\\Corpus\\\\(.+)$/', $class, $match)) {
        require __DIR__ . '/src/' . strtr($match[1], '\\', '/') . '.php';
    }
});
