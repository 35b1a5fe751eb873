<?php

namespace Shop;

class Product extends \Illuminate\Database\Eloquent\Model
{
    protected $casts = ['cents' => 'integer', 'stock' => 'integer', 'options' => 'array'];
    protected $appends = ['price'];
    protected $hidden = ['cents', 'updated_at'];

    public function category()
    {
        return $this->belongsTo(Category::class);
    }

    public function reviews()
    {
        return $this->hasMany(Review::class)->orderBy('id');
    }

    public function scopeInStock($query)
    {
        return $query->where('stock', '>', 0);
    }

    public function getPriceAttribute(): string
    {
        return number_format($this->cents / 100, 2);
    }
}
