<?php

namespace Shop;

use Illuminate\Foundation\Bootstrap\HandleExceptions;

class Kernel extends \Illuminate\Foundation\Http\Kernel
{
    protected $middleware = [
        \Illuminate\Foundation\Http\Middleware\ValidatePostSize::class,
        \Illuminate\Foundation\Http\Middleware\TrimStrings::class,
        \Illuminate\Foundation\Http\Middleware\ConvertEmptyStringsToNull::class,
    ];

    protected $middlewareGroups = [
        'web' => [
            \Illuminate\Cookie\Middleware\EncryptCookies::class,
            \Illuminate\Cookie\Middleware\AddQueuedCookiesToResponse::class,
            \Illuminate\Session\Middleware\StartSession::class,
            \Illuminate\View\Middleware\ShareErrorsFromSession::class,
            \Illuminate\Foundation\Http\Middleware\VerifyCsrfToken::class,
            \Illuminate\Routing\Middleware\SubstituteBindings::class,
        ],
        'api' => [\Illuminate\Routing\Middleware\SubstituteBindings::class],
    ];

    /** Keeps deprecations, which only newer PHP versions raise, away from the framework's logger. */
    public function bootstrap()
    {
        $this->app->afterBootstrapping(HandleExceptions::class, function () {
            $levels = E_ALL & ~E_DEPRECATED & ~E_USER_DEPRECATED;
            error_reporting($levels);
            set_error_handler(set_error_handler(null), $levels);
        });
        parent::bootstrap();
    }
}
