<?php

// WordPress with its block theme and no page or object cache, as an anonymous reader sees it.
return [
    'script' => 'index.php',
    'extensions' => ['mysqli'],
    'service' => 'database',
    'socket' => 'db.sock',
    // Each address, and a text that its page must contain.
    'requests' => [
        '/' => 'Note 60:',
        '/note-17/' => '8 responses',
        '/category/garden/' => 'Note 58:',
        '/about/' => 'Colophon',
        '/?s=lantern' => 'Search results',
        '/wp-json/wp/v2/posts' => '"slug":"note-60"',
    ],
];
