<?php

// WordPress with its block theme and no page or object cache, as an anonymous reader sees it.
return [
    'script' => 'index.php',
    'packages' => ['mariadb-server-core', 'mariadb-client-core', 'php-mysql'],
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
    'volatile' => [
        // Nonces, and times.
        '/\b[0-9a-f]{10}\b/', '/timestamp" value="\K[^"]+/', '/Automatic update \K(overdue|scheduled)[^.]+/',
        '/name="(hh|mn|ss)" value="\K\d+/',
        // What it picks at random.
        '/secret=("|&quot;)?\K\w{10}/', '/embed-share-[a-z-]+-\d+-\K\d+/', '/data-pw="\K[^"]+/', '/\d(?=\.gravatar)/',
        '~<br /><a href="mailto:\K[^<]+~',
    ],
];
