<?php

// String building and byte scanning: write CSV, parse it byte by byte, escape it, hash it.
namespace Workload\Strings;

function writeCsv(int $rows): string
{
    $names = ['Ada', 'Brook & Sons', 'Chen', 'Dara "Dee" Moss', 'Eli', '<none>', 'Farah, Jr'];
    $out = '';
    for ($row = 0; $row < $rows; $row++) {
        $name = $names[$row % 7];
        if (strpos($name, '"') !== false || strpos($name, ',') !== false) {
            $name = '"' . str_replace('"', '""', $name) . '"';
        }
        $cents = $row * 7919 % 100000;
        $out .= "$row,$name," . intdiv($cents, 100) . '.' . $cents % 100 . ",order-{$cents}-of-batch-" . ($row >> 4) . "\n";
    }
    return $out;
}

function parseCsv(string $text): array
{
    $rows = [];
    $row = [];
    $field = '';
    $quoted = false;
    for ($i = 0, $length = strlen($text); $i < $length; $i++) {
        $char = $text[$i];
        if ($quoted) {
            if ($char !== '"') {
                $field .= $char;
            } elseif ($text[$i + 1] === '"') {
                $field .= '"';
                $i++;
            } else {
                $quoted = false;
            }
        } elseif ($char === '"') {
            $quoted = true;
        } elseif ($char === ',' || $char === "\n") {
            $row[] = $field;
            $field = '';
            if ($char === "\n") {
                $rows[] = $row;
                $row = [];
            }
        } else {
            $field .= $char;
        }
    }
    return $rows;
}

function escape(string $text): string
{
    $out = '';
    for ($i = 0; $i < strlen($text); $i++) {
        switch ($text[$i]) {
            case '<':
                $out .= '&lt;';
                break;
            case '>':
                $out .= '&gt;';
                break;
            case '&':
                $out .= '&amp;';
                break;
            case '"':
                $out .= '&quot;';
                break;
            default:
                $out .= $text[$i];
        }
    }
    return $out;
}

function fnv1a(string $text): int
{
    $hash = 0x811c9dc5;
    for ($i = 0, $length = strlen($text); $i < $length; $i++) {
        $hash = (($hash ^ ord($text[$i])) * 0x01000193) & 0xffffffff;
    }
    return $hash;
}

return function (): string {
    $html = '';
    foreach (parseCsv(writeCsv(11000)) as $row) {
        $html .= '<tr>';
        foreach ($row as $field) {
            $html .= '<td>' . escape($field) . '</td>';
        }
        $html .= "</tr>\n";
    }
    return strlen($html) . ':' . fnv1a($html);
};
