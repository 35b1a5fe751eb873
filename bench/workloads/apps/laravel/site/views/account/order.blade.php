@extends('account.layout')
@section('title', "Order $order->id")
@section('account')
    <p>To {{ $order->address->join(', ', ' in ') }}, {{ $order->delivery->diffForHumans('2023-01-01', ['parts' => 2]) }} New Year</p>
    @foreach ($order->products as $product)
        <p>{{ $product->pivot->quantity }} × {{ $product->name }} at {{ $product->price }}</p>
    @endforeach
    <form id="cancel" method="post" action="{{ route('orders.destroy', $order) }}">@csrf @method('DELETE')</form>
@endsection
@push('scripts')
    <script>const order = @json($order);</script>
@endpush
