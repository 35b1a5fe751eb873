<?php

namespace Shop;

use Illuminate\Support\Facades\Route;
use Illuminate\Support\Facades\View;

class Routes extends \Illuminate\Foundation\Support\Providers\RouteServiceProvider
{
    public function register(): void
    {
        parent::register();
        if (str_starts_with($_SERVER['REQUEST_URI'] ?? '', '/account/')) {
            $this->app->register(Accounts::class);
        }
    }

    public function boot(): void
    {
        View::composer('layout', fn($view) => $view->with('menu', Category::orderBy('name')->get()));

        $this->routes(function () {
            Route::middleware('web')->group(function () {
                Route::get('/', [Catalogue::class, 'index'])->name('home');
                Route::get('/categories/{category:slug}', [Catalogue::class, 'category'])->name('category');
                Route::get('/products/{product}', [Catalogue::class, 'product'])->whereNumber('product')->name('product');
                Route::get('/report', [Catalogue::class, 'report'])->name('report');
            });
            Route::middleware('api')->prefix('api')->group(function () {
                Route::get('/products', [Catalogue::class, 'search'])->name('api.products');
            });
        });
    }
}
