<?php

// DokuWiki on plain files, with access control and without its cache of rendered pages.
return [
    'script' => 'doku.php',
    'packages' => ['php-geshi', 'php-phpseclib', 'php-mbstring', 'php-xml'],
    'extensions' => ['mbstring', 'xml'],
    // Each address, and a text that its page must contain.
    'requests' => [
        '/doku.php?id=start' => 'Welcome aboard',
        '/doku.php?id=garden:note-18' => 'Afterword',
        '/doku.php?id=letters:note-43' => 'Afterword',
        '/doku.php?id=wiki:welcome' => 'Welcome to your new DokuWiki',
        '/doku.php?id=start&do=search&q=lantern+copper' => 'Fulltext results',
        '/doku.php?id=start&do=index&idx=travel' => 'Note 60',
        '/doku.php?id=workshop:note-5&do=backlink' => 'Backlinks',
    ],
    'volatile' => [
        // Tokens.
        '/sectok(=|" value=")\K\w+/', '/\btok=\K\w+/', '/^ETag: \K.+/m',
        // Times, but for those of the notes, which are from 2021.
        '/\b1[7-9]\d{8}\b/', '~\b20(?!21)\d\d(\W{1,2}\d\d){2}[ T][\d:]+~', '/\d+ (second|minute)s? ago/',
    ],
];
