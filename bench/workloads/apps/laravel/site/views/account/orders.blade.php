@extends('account.layout')
@section('title', 'Your orders')
@section('account')
    @forelse ($orders as $order)
        <p>
            <a class="order" href="{{ route('orders.show', $order) }}">{{ $order->delivery->isoFormat('dddd, Do MMMM YYYY') }}</a>
            {{ $order->products_count }} {{ Str::plural('product', $order->products_count) }} for {{ number_format($order->total, 2) }}
        </p>
    @empty
        <p>Nothing yet.</p>
    @endforelse
    {{ $orders->links() }}
@endsection
