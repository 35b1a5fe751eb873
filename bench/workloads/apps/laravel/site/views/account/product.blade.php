@extends('account.layout')
@section('title', $product->name)
@section('account')
    <form id="product" method="post" action="{{ route('stock.update', $product) }}">
        @csrf
        @method('PUT')
        <input name="name" value="{{ old('name', $product->name) }}">
        <input name="stock" value="{{ old('stock', $product->stock) }}">
        @foreach ($product->options as $name => $value)
            <input name="options[{{ $name }}]" value="{{ old("options.$name", $value) }}">
        @endforeach
    </form>
@endsection
