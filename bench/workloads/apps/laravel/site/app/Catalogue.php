<?php

namespace Shop;

use Illuminate\Http\Request;

class Catalogue extends \Illuminate\Routing\Controller
{
    public function index(Request $request)
    {
        return $this->listing('All products', Product::query(), $request);
    }

    public function category(Request $request, Category $category)
    {
        return $this->listing($category->name, $category->products(), $request);
    }

    public function product(Product $product)
    {
        $related = $product->category->products()->inStock()->whereKeyNot($product->id)->with('category', 'reviews');
        return view('product', ['product' => $product, 'related' => $related->orderBy('id')->limit(4)->get()]);
    }

    public function search(Request $request)
    {
        $input = $request->validate(['min' => 'required|integer|min:0', 'limit' => 'required|integer|between:1,100']);
        return Product::inStock()->where('cents', '>=', $input['min'])->with('category', 'reviews')->orderBy('id')->paginate($input['limit']);
    }

    public function report()
    {
        $rows = Product::with('category')->orderBy('id')->get()
            ->groupBy('category.name')
            ->map(fn($products) => [
                'count' => $products->count(),
                'value' => $products->sum(fn($product) => $product->cents * $product->stock),
                'dearest' => $products->sortByDesc('cents')->take(3)->pluck('name')->implode(', '),
            ])
            ->sortKeys();
        return view('report', ['rows' => $rows]);
    }

    private function listing(string $title, $query, Request $request)
    {
        $input = $request->validate(['sort' => 'nullable|in:name,cents', 'page' => 'nullable|integer|min:1']);
        $products = $query->with('category', 'reviews')->orderBy($input['sort'] ?? 'name')->orderBy('id')->paginate(20);
        return view('listing', ['title' => $title, 'products' => $products->withQueryString()]);
    }
}
