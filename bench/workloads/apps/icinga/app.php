<?php

// Icinga Web with its documentation module, on Zend Framework 1 and SQLite. It monitors nothing.
return [
    'script' => 'index.php',
    'packages' => ['php-sqlite3', 'php-intl'],
    'extensions' => ['pdo_sqlite', 'mbstring', 'intl', 'dom'],
    // Each address, and a text that its page must contain.
    'requests' => [
        '/dashboard?showFullscreen' => 'Welcome to Icinga Web',
        '/user/list?showFullscreen&limit=50' => 'ben',
        '/group/show?showFullscreen&backend=database&group=operators' => 'Members',
        '/role/edit?showFullscreen&role=Operators' => 'Inherit From',
        '/config/general?showFullscreen' => 'Logging Type',
        '/doc/icingaweb/chapter/Security?showFullscreen' => 'Restrictions',
    ],
    'volatile' => [
        // Tokens, and the random ids of windows, elements and announcements.
        '/CSRFToken" value="\K[^"]+/', '/-\K[a-z]{12}\b/', '/\bid=\K[0-9a-f]{13}\b/',
        // It is sent when a file's time has changed, to the second.
        '/^Set-Cookie: icingaweb2-announcements.*\n/m',
        // When a group was made or joined.
        '/<td>\K20(?!21)[\d: -]{17}/',
    ],
];
