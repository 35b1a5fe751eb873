@extends('layout')
@section('content')
    @auth
        <form id="logout" method="post" action="{{ route('logout') }}">@csrf {{ auth()->user()->name }}</form>
        @can('manage') <a href="{{ route('stock.index') }}">Stock</a> @endcan
    @endauth
    @if (session()->has('notice')) <p class="notice">{{ session('notice') }}</p> @endif
    @foreach ($errors->getMessages() as $field => $messages)
        <p class="error">{{ Str::headline($field) }}: {{ implode(' ', $messages) }}</p>
    @endforeach
    @yield('account')
    @stack('scripts')
@endsection
