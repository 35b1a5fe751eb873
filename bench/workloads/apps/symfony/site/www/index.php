<?php

declare(strict_types=1);

require __DIR__ . '/../autoload.php';

$kernel = new Journal\Kernel('prod', false);
$request = Symfony\Component\HttpFoundation\Request::createFromGlobals();
$kernel->terminate($request, $kernel->handle($request)->send());
