<?php

// usage: php populate.php DOCUMENT_ROOT
// Installs WordPress and writes 60 posts with comments, categories and tags, and 5 pages.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = 'bench.invalid';
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';
require __DIR__ . '/../../support/Text.php';

function block_markup(string $name, string $html): string
{
    return "<!-- wp:$name -->\n$html\n<!-- /wp:$name -->\n\n";
}

function generated_content(Workload\Text $text): string
{
    $paragraph = fn() => block_markup('paragraph', "<p>{$text->paragraph()} It's \"{$text->word()}\" -- <a href=\"/about/\">{$text->words(2)}</a>.</p>");
    return implode($text->many($text->int(8, 14), fn() => match ($text->int(0, 7)) {
        0 => block_markup('heading', "<h2>{$text->title()}</h2>"),
        1 => block_markup('list', '<ul>' . implode($text->many(4, fn() => block_markup('list-item', "<li>{$text->words(5)}</li>"))) . '</ul>'),
        2 => block_markup('quote', "<blockquote class=\"wp-block-quote\">{$paragraph()}</blockquote>"),
        default => $paragraph(),
    }));
}

wp_install('Harbour Notes', 'editor', 'editor@bench.invalid', true, '', 'editor-password');
$wp_rewrite->set_permalink_structure('/%postname%/');
create_initial_taxonomies();
wp_set_current_user(1);
wp_delete_post(1, true);
wp_delete_post(2, true);

$text = new Workload\Text(707);
$categories = array_map('wp_create_category', ['Travel', 'Workshop', 'Garden', 'Letters']);
for ($number = 1; $number <= 60; $number++) {
    $time = gmmktime(9, 0, 0, 1, 3 * $number, 2021);
    $post = wp_insert_post([
        'post_title' => "Note $number: {$text->title()}", 'post_name' => "note-$number", 'post_status' => 'publish',
        'post_date' => gmdate('Y-m-d H:i:s', $time), 'post_content' => generated_content($text),
        'post_category' => [$categories[$number % 4]], 'tags_input' => explode(' ', $text->words(3)),
    ]);
    $comment = 0;
    for ($i = 1; $i <= $number % 9; $i++) {
        $comment = wp_insert_comment([
            'comment_post_ID' => $post, 'comment_parent' => $i % 3 === 0 ? $comment : 0,
            'comment_author' => $text->title(), 'comment_author_email' => "{$text->word()}@bench.invalid",
            'comment_date' => gmdate('Y-m-d H:i:s', $time + 3600 * $i), 'comment_content' => $text->paragraph(),
        ]);
    }
}
foreach (['About', 'Contact', 'Projects', 'Reading', 'Colophon'] as $title) {
    wp_insert_post([
        'post_type' => 'page', 'post_title' => $title, 'post_status' => 'publish',
        'post_date' => '2021-01-01 09:00:00', 'post_content' => generated_content($text),
    ]);
}
wp_insert_user(['user_login' => 'ben', 'user_pass' => 'ben-password', 'user_email' => 'ben@bench.invalid', 'role' => 'author']);
// Left empty, the rules are rebuilt by the first request, which sees every post type and taxonomy.
delete_option('rewrite_rules');
