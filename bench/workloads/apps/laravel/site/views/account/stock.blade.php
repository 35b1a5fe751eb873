@extends('account.layout')
@section('title', 'Running low')
@section('account')
    @foreach ($shelves as $name => $products)
        <h2>{{ $name }}</h2>
        @foreach ($products->sortByDesc('reviews_avg_stars') as $product)
            <a id="shelf-{{ $loop->parent->index }}-{{ $loop->index }}" href="{{ route('stock.edit', $product) }}">{{ Str::slug($product->name) }}</a>
        @endforeach
    @endforeach
@endsection
