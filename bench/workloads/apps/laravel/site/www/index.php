<?php

['classes' => $classes, 'helpers' => $helpers] = require __DIR__ . '/../bootstrap/cache/autoload.php';
spl_autoload_register(static function (string $class) use ($classes): void {
    if ($file = $classes[strtolower($class)] ?? null) {
        require $file;
    }
});
foreach ($helpers as $helper) {
    require $helper;
}

$kernel = (require __DIR__ . '/../bootstrap/app.php')->make(Illuminate\Contracts\Http\Kernel::class);
$request = Illuminate\Http\Request::capture();
$kernel->terminate($request, $kernel->handle($request)->send());
