<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Auth\Middleware\{Authenticate, Authorize};
use Illuminate\Support\Facades\{Event, Gate, Route};
use Illuminate\Support\ServiceProvider;

/** The pages under /account. Only they load this, so that the catalogue does without stored sessions. */
class Accounts extends ServiceProvider
{
    public function register(): void
    {
        config([
            'session.driver' => 'file',
            'session.files' => storage_path('sessions'),
            'session.path' => '/account',
            'session.cookie' => 'account_session',
            'cache.stores.files' => ['driver' => 'file', 'path' => storage_path('cache')],
            'hashing' => ['driver' => 'bcrypt', 'bcrypt' => ['rounds' => 4]],
            'auth' => [
                'defaults' => ['guard' => 'web'],
                'guards' => ['web' => ['driver' => 'session', 'provider' => 'customers']],
                'providers' => ['customers' => ['driver' => 'eloquent', 'model' => Customer::class]],
            ],
        ]);
        $this->app->register(\Illuminate\Hashing\HashServiceProvider::class);
    }

    public function boot(): void
    {
        Gate::define('manage', fn(Customer $customer): bool => $customer->is_staff);
        Gate::define('see', fn(Customer $customer, Order $order): bool => $customer->is_staff || $order->customer->is($customer));
        Event::listen('eloquent.saved: ' . Product::class, fn(): bool => cache()->store('files')->flush());

        Route::middleware('web')->prefix('account')->group(function (): void {
            Route::view('/login', 'account.login')->name('login');
            Route::post('/login', [Sessions::class, 'store']);
            Route::middleware(Authenticate::class)->group($this->privateRoutes(...));
        });
    }

    private function privateRoutes(): void
    {
        Route::post('/logout', [Sessions::class, 'destroy'])->name('logout');
        Route::post('/basket', [Orders::class, 'add'])->name('basket');
        Route::resource('orders', Orders::class)->only('index', 'create', 'store', 'show', 'destroy');
        Route::middleware(Authorize::class . ':manage')->group(function (): void {
            Route::resource('stock', Stock::class)->only('index', 'edit', 'update')->parameter('stock', 'product');
        });
    }
}
