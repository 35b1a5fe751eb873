<?php

// sabre/vobject reads calendars, validates them, expands their recurring events and writes them.
namespace Workload\Vobject;

use Sabre\VObject\Reader;

require_once 'Sabre/VObject/autoload.php';
require_once __DIR__ . '/../support/Text.php';

$text = new \Workload\Text(909);
$event = fn(int $number) => implode("\r\n", [
    'BEGIN:VEVENT',
    "UID:$number@example.org",
    'DTSTAMP:20240101T000000Z',
    sprintf('DTSTART:2024%02d%02dT%02d0000Z', $text->int(1, 6), $text->int(1, 28), $text->int(7, 18)),
    "DURATION:PT{$text->int(1, 3)}H",
    "SUMMARY:{$text->title()}",
    "DESCRIPTION:{$text->sentence()}\\n{$text->sentence()}",
    "ATTENDEE;ROLE=CHAIR;CN={$text->word()}:mailto:{$text->word()}@example.org",
    'RRULE:' . $text->pick(['FREQ=WEEKLY;BYDAY=MO,TH;COUNT=6', 'FREQ=DAILY;COUNT=4', 'FREQ=MONTHLY;BYDAY=2TU;COUNT=3']),
    "END:VEVENT\r\n",
]);
$calendars = $text->many(20, fn() => "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:workload\r\n"
    . implode($text->many(20, $event)) . "END:VCALENDAR\r\n");

return function () use ($calendars): string {
    $hash = hash_init('crc32b');
    foreach ($calendars as $source) {
        $calendar = Reader::read($source);
        hash_update($hash, count($calendar->validate()) . json_encode($calendar));
        $calendar->expand(new \DateTime('2024-01-01'), new \DateTime('2025-01-01'));
        hash_update($hash, $calendar->serialize());
    }
    return hash_final($hash);
};
