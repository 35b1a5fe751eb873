<?php

namespace Shop;

class Category extends \Illuminate\Database\Eloquent\Model
{
    public $timestamps = false;

    public function products()
    {
        return $this->hasMany(Product::class);
    }
}
