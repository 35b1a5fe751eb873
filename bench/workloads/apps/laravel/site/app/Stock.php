<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Contracts\View\View;
use Illuminate\Http\{RedirectResponse, Request};
use Illuminate\Support\Collection;
use Illuminate\Support\Facades\Cache;
use Illuminate\Validation\Rule;

class Stock extends \Illuminate\Routing\Controller
{
    public function index(): View
    {
        $scarce = Cache::store('files')->rememberForever('scarce', fn(): Collection => Product::where('stock', '<', 2)
            ->whereHas('reviews', fn(object $reviews): object => $reviews->where('stars', 5))
            ->withAvg('reviews', 'stars')->with('category')->orderBy('id')->get());
        return view('account.stock', ['shelves' => $scarce->groupBy('category.name')->sortKeys()]);
    }

    public function edit(Product $product): View
    {
        return view('account.product', ['product' => $product]);
    }

    public function update(Request $request, Product $product): RedirectResponse
    {
        $input = $request->validate([
            'name' => ['required', Rule::unique('products')->ignore($product)],
            'stock' => 'required|integer|min:0',
            'options.finish' => 'required|alpha',
            'options.size' => 'required|numeric',
        ]);
        $product->timestamps = false;
        $changed = array_keys($product->forceFill($input)->getDirty());
        $product->save();
        return redirect()->route('stock.index')->with('notice', trans_choice('shop.changed', $changed, ['names' => implode(', ', $changed)]));
    }
}
