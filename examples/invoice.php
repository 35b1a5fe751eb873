<?php

// Adds up an invoice, in two ways that cost a JIT speed. `tusk explain --compiler` points both out.
// usage: scripts/run examples/invoice.php

declare(strict_types=1);

namespace Examples\Invoice;

abstract class Item
{
    abstract public function cents(): int;
}

final class Book extends Item
{
    public function cents(): int
    {
        return 1200;
    }
}

final class Lamp extends Item
{
    public function cents(): int
    {
        return 3500;
    }
}

final class Pen extends Item
{
    public function cents(): int
    {
        return 150;
    }
}

final class Desk extends Item
{
    public function cents(): int
    {
        return 24000;
    }
}

final class Chair extends Item
{
    public function cents(): int
    {
        return 9900;
    }
}

final class Mug extends Item
{
    public function cents(): int
    {
        return 800;
    }
}

function total(array $items): int|float
{
    $total = 0;
    foreach ($items as $number => $item) {
        $total += $item->cents();
        if ($number === 500) {
            $total *= 0.9;
        }
    }
    return $total;
}

$catalogue = [new Book(), new Lamp(), new Pen(), new Desk(), new Chair(), new Mug()];
$items = array_merge(...array_fill(0, 200, $catalogue));
$sum = 0.0;
for ($invoice = 0; $invoice < 50_000; $invoice++) {
    $sum += total($items);
}
printf("%.2f\n", $sum / 100);
