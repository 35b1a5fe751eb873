<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Contracts\View\View;
use Illuminate\Http\{RedirectResponse, Request};
use Illuminate\Support\Facades\{DB, Gate};
use Illuminate\Validation\Rule;

class Orders extends \Illuminate\Routing\Controller
{
    public function index(Request $request): View
    {
        return view('account.orders', ['orders' => $request->user()->orders()->with('products')->withCount('products')->paginate(8)]);
    }

    public function add(Request $request): RedirectResponse
    {
        $input = $request->validate(['product' => ['required', Rule::exists('products', 'id')], 'quantity' => 'required|integer|between:1,9']);
        $request->session()->increment("basket.{$input['product']}", (int) $input['quantity']);
        return redirect()->route('orders.create');
    }

    public function create(): View
    {
        return view('account.basket', ['products' => Product::with('category', 'reviews')->findMany(array_keys(session('basket', [])))]);
    }

    public function store(Request $request): RedirectResponse
    {
        $input = $request->validate([
            'address.*' => 'required|string|max:40',
            'address.postcode' => ['required', 'regex:/^\d{5}$/'],
            'delivery' => 'required|date_format:Y-m-d|after:2023-01-01',
            'terms' => 'accepted',
        ]);
        $order = DB::transaction(fn(): Order => tap($request->user()->orders()->create($input), function (Order $order): void {
            $order->products()->attach(collect(session()->pull('basket'))->map(fn(int $quantity): array => compact('quantity')));
        }));
        return redirect()->route('orders.show', $order)->with('notice', __('shop.thanks', ['name' => $request->user()->name]));
    }

    public function show(Request $request, Order $order): View|Order
    {
        Gate::authorize('see', $order);
        return $request->wantsJson() ? $order : view('account.order', ['order' => $order]);
    }

    public function destroy(Order $order): RedirectResponse
    {
        Gate::authorize('see', $order);
        $order->products()->detach();
        $order->delete();
        return redirect()->route('orders.index')->with('notice', __('shop.cancelled'));
    }
}
