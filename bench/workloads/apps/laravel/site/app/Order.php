<?php

declare(strict_types=1);

namespace Shop;

use Illuminate\Database\Eloquent\Relations\{BelongsTo, BelongsToMany};

class Order extends \Illuminate\Database\Eloquent\Model
{
    public $timestamps = false;
    protected $fillable = ['address', 'delivery'];
    protected $casts = ['address' => 'collection', 'delivery' => 'immutable_date'];
    protected $appends = ['total'];

    public function customer(): BelongsTo
    {
        return $this->belongsTo(Customer::class);
    }

    public function products(): BelongsToMany
    {
        return $this->belongsToMany(Product::class)->withPivot('quantity')->orderBy('products.id');
    }

    public function getTotalAttribute(): float
    {
        return $this->products->sum(fn(Product $product): int => $product->cents * $product->pivot->quantity) / 100;
    }
}
