<?php

// The test suites of the corpus, by name.

declare(strict_types=1);

use Tusk\Tests\Corpus\Suites\Suite;

$bridge = ['Symfony/Bridge/PhpUnit' => 'php-symfony-phpunit-bridge'];

$suites = [
    'composer' => new Suite('composer', ['Composer' => 'composer'], ['remote', 'git', 'slow'], packages: ['git']),
    'doctrine' => new Suite(
        'doctrine',
        [
            'Doctrine/ORM' => 'php-doctrine-orm',
            'Doctrine/Common/Annotations' => 'php-doctrine-annotations',
            'Symfony/Component/Cache' => 'php-symfony-cache',
            'Symfony/Component/Yaml' => 'php-symfony-yaml',
        ],
        ['performance', 'locking_functional'],
        packages: ['php-sqlite3'],
    ),
    'twig' => new Suite('php-twig', $bridge + ['Psr/Container' => 'php-psr-container']),
    'commonmark' => new Suite('php-league-commonmark', [
        'League/CommonMark' => 'php-league-commonmark',
        'Symfony/Component/Finder' => 'php-symfony-finder',
        'Symfony/Component/Yaml' => 'php-symfony-yaml',
    ]),
    'php-parser' => new Suite('php-parser'),
    'html5' => new Suite('php-masterminds-html5'),
];

$symfonyLibraries = $bridge + [
    'Symfony/Contracts' => 'php-symfony-contracts',
    'Psr/Cache' => 'php-psr-cache',
    'Psr/Link' => 'php-psr-link',
    'Psr/Log' => 'php-psr-log',
    'Psr/SimpleCache' => 'php-psr-simple-cache',
    'Cache/IntegrationTests' => 'php-cache-integration-tests',
    'Doctrine/ORM' => 'php-doctrine-orm',
    'Doctrine/Common/Annotations' => 'php-doctrine-annotations',
    'Doctrine/Common/DataFixtures' => 'php-doctrine-data-fixtures',
    'Egulias/EmailValidator' => 'php-email-validator',
    'Masterminds/HTML5' => 'php-masterminds-html5',
    'phpDocumentor/Reflection/DocBlock' => 'php-phpdocumentor-reflection-docblock',
    'PHPStan/PhpDocParser' => 'php-phpstan-phpdoc-parser',
    'Twig' => 'php-twig',
];
$symfonyGroups = ['network', 'integration', 'tty', 'benchmark', 'intl-data', 'transient'];
$symfonyParts = [
    'Bundle/FrameworkBundle', 'Bundle/SecurityBundle', 'Bridge/Doctrine', 'Bridge/Twig',
    ...array_map(static fn (string $name): string => "Component/$name", [
        'BrowserKit', 'Cache', 'Config', 'Console', 'CssSelector', 'DependencyInjection', 'DomCrawler', 'Dotenv',
        'ErrorHandler', 'EventDispatcher', 'ExpressionLanguage', 'Finder', 'Form', 'HttpFoundation', 'HttpKernel',
        'Inflector', 'Intl', 'Messenger', 'Mime', 'OptionsResolver', 'PropertyAccess', 'PropertyInfo', 'Routing',
        'Security', 'Serializer', 'String', 'Translation', 'Uid', 'Validator', 'VarDumper', 'VarExporter', 'Workflow',
        'Yaml',
    ]),
];
foreach ($symfonyParts as $part) {
    $suites["symfony/$part"] = new Suite('symfony', $symfonyLibraries, $symfonyGroups, "src/Symfony/$part");
}

return $suites;
