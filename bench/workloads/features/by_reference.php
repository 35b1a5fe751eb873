<?php

// foreach by reference over lists and records.
namespace Workload\ByReference;

return function (): string {
    $rows = [];
    for ($id = 0; $id < 500; $id++) {
        $rows["row$id"] = ['total' => $id, 'cells' => range($id, $id + 19)];
    }
    $sum = 0;
    for ($round = 0; $round < 300; $round++) {
        foreach ($rows as $name => &$row) {
            foreach ($row['cells'] as &$cell) {
                $cell = ($cell * 3 + $round) % 1009;
            }
            $row['total'] += $cell + strlen($name);
            unset($cell);
        }
        $sum += $row['total'];
        unset($row);
    }
    return (string) $sum;
};
