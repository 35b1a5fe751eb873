<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Http\{RedirectResponse, Request};
use Illuminate\Support\Facades\Auth;
use Illuminate\Validation\ValidationException;

class Sessions extends \Illuminate\Routing\Controller
{
    public function store(Request $request): RedirectResponse
    {
        $credentials = $request->validate(['email' => 'required|email', 'password' => 'required|string|min:5']);
        if (!Auth::attempt($credentials, $request->boolean('remember'))) {
            throw ValidationException::withMessages(['email' => __('shop.unknown')]);
        }
        $request->session()->regenerate();
        return redirect()->intended(route('orders.index'));
    }

    public function destroy(Request $request): RedirectResponse
    {
        Auth::logout();
        $request->session()->invalidate();
        return redirect()->route('login')->with('notice', __('shop.farewell'));
    }
}
