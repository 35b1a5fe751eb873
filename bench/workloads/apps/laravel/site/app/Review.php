<?php

namespace Shop;

class Review extends \Illuminate\Database\Eloquent\Model
{
    protected $casts = ['stars' => 'integer'];
    protected $hidden = ['product_id', 'created_at', 'updated_at'];
}
