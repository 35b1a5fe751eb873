<?php

// The JSON Schema validator that Composer uses checks orders, of which some are wrong.
namespace Workload\JsonSchema;

use JsonSchema\Validator;

require_once 'JsonSchema/autoload.php';
require_once __DIR__ . '/../support/Text.php';

$text = new \Workload\Text(808);
$asObjects = fn(array $tree) => json_decode(json_encode($tree));
$record = fn(array $properties) => [
    'type' => 'object',
    'properties' => $properties,
    'required' => array_keys($properties),
    'additionalProperties' => false,
];
$schema = $asObjects($record([
    'id' => ['type' => 'integer', 'minimum' => 1],
    'state' => ['enum' => ['open', 'paid', 'sent']],
    'note' => ['oneOf' => [['type' => 'null'], ['type' => 'string', 'maxLength' => 70]]],
    'lines' => ['type' => 'array', 'minItems' => 1, 'items' => $record([
        'code' => ['type' => 'string', 'pattern' => '^[a-z]+-[0-9]+$'],
        'price' => ['type' => 'number', 'maximum' => 240],
        'tags' => ['type' => 'array', 'uniqueItems' => true, 'items' => ['type' => 'string']],
    ])],
]));
$orders = $text->many(300, fn(int $number) => $asObjects([
    'id' => $number,
    'state' => $text->pick(['open', 'paid', 'sent', 'lost']),
    'note' => $text->pick([null, $text->sentence()]),
    'lines' => $text->many($text->int(1, 6), fn() => [
        'code' => "{$text->word()}-{$text->int(1, 999)}",
        'price' => $text->int(1, 999) / 4,
        'tags' => $text->many($text->int(1, 4), fn() => $text->word()),
    ]),
]));

return function () use ($orders, $schema): string {
    $hash = hash_init('crc32b');
    foreach ($orders as $order) {
        $validator = new Validator();
        $validator->validate($order, $schema);
        hash_update($hash, json_encode($validator->getErrors()));
    }
    return hash_final($hash);
};
