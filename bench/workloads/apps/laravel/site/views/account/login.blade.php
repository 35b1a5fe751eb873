@extends('account.layout')
@section('title', 'Log in')
@section('account')
    <form id="login" method="post">
        @csrf
        <input name="email" value="{{ old('email') }}" @error('email') aria-invalid="true" @enderror>
        <input name="password" type="password">
        <input name="remember" type="checkbox">
    </form>
@endsection
