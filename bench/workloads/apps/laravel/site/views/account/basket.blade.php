@extends('account.layout')
@section('title', 'Your basket')
@section('account')
    @each('card', $products, 'product')
    <form id="add" method="post" action="{{ route('basket') }}">@csrf <input name="product"> <input name="quantity" value="1"></form>
    <form id="buy" method="post" action="{{ route('orders.store') }}">
        @csrf
        @foreach (['street', 'postcode', 'town'] as $part)
            <input name="address[{{ $part }}]" value="{{ old("address.$part") }}">
        @endforeach
        <input name="delivery" value="{{ old('delivery') }}">
        <input name="terms" type="checkbox">
    </form>
@endsection
