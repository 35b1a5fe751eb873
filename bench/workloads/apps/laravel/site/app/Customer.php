<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Database\Eloquent\Relations\HasMany;

class Customer extends \Illuminate\Foundation\Auth\User
{
    public $timestamps = false;
    protected $casts = ['is_staff' => 'boolean'];
    protected $hidden = ['password', 'remember_token'];

    public function orders(): HasMany
    {
        return $this->hasMany(Order::class)->orderByDesc('id');
    }
}
