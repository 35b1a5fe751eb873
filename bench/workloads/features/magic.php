<?php

// __get, __set, __call and ArrayAccess, as models and containers have them.
namespace Workload\Magic;

final class Model implements \ArrayAccess
{
    private array $fields = ['id' => 1, 'price' => 0, 'stock' => 3];

    public function __get(string $name): mixed
    {
        return $this->fields[$name] ?? null;
    }
    public function __set(string $name, mixed $value): void
    {
        $this->fields[$name] = $value;
    }
    public function __call(string $name, array $arguments): mixed
    {
        return $this->fields[$name] + $arguments[0];
    }
    public function offsetExists(mixed $offset): bool
    {
        return isset($this->fields[$offset]);
    }
    public function offsetGet(mixed $offset): mixed
    {
        return $this->fields[$offset];
    }
    public function offsetSet(mixed $offset, mixed $value): void
    {
        $this->fields[$offset] = $value;
    }
    public function offsetUnset(mixed $offset): void
    {
        unset($this->fields[$offset]);
    }
}

return function (): string {
    $model = new Model();
    $sum = 0;
    for ($i = 0; $i < 250000; $i++) {
        $model->price = $i % 100;
        $model['stock'] = $model->id + $model->price;
        $sum += $model['price'] + $model->stock(2) + (isset($model['colour']) ? 0 : $model['stock']);
    }
    return (string) $sum;
};
