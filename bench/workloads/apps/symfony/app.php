<?php

// A journal on Symfony's bundles: container, Twig, forms, security, cache, translations, serializer, Doctrine on SQLite.
return [
    'script' => 'index.php',
    'packages' => [
        'php-doctrine-orm', 'php-sqlite3', 'php-league-commonmark',
        'php-twig-extra-bundle', 'php-twig-markdown-extra', 'php-twig-string-extra',
        ...preg_replace('/^/', 'php-symfony-', [
            'framework-bundle', 'security-bundle', 'twig-bundle', 'doctrine-bridge', 'asset', 'expression-language', 'form',
            'intl', 'messenger', 'mime', 'serializer', 'translation', 'validator', 'web-link', 'workflow', 'yaml',
        ]),
    ],
    'extensions' => ['pdo_sqlite', 'mbstring', 'intl', 'dom'],
    // Each address, and a text that its page must contain.
    'requests' => [
        '/en' => 'Page 1 of 9',
        '/de/sections/garden/2' => 'Seite 2 von 2',
        '/en/articles/story-47' => '5 comments',
        '/en/search?find[words]=lantern&find[tags][]=2' => 'Found',
        '/fr/feed.xml' => 'story-89',
        '/de/subscribe' => 'Abonnieren',
        '/api/articles.json?page=3' => '"display_name"',
    ],
    // Tokens against forged requests.
    'volatile' => ['/\b[0-9a-f]{1,32}\.[\w-]{43}\.[\w-]{58}/'],
];
