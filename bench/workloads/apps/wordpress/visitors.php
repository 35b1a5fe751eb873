<?php

declare(strict_types=1);

use Workload\Step;
use Workload\Visitor;

return static function (int $round): array {
    $note = static fn(int $offset): int => ($round * 7 + $offset * 11) % 60 + 1;
    $logIn = static fn(string $name): array => [
        Step::get('/wp-admin/', 'Remember Me'),
        Step::submit('#loginform', ['log' => $name, 'pwd' => 'wrong'], 'is incorrect'),
        Step::submit('#loginform', ['log' => $name, 'pwd' => "$name-password"], 'At a Glance'),
    ];
    $logOut = [Step::get('/wp-admin/tools.php', 'Tools'), Step::follow('#wp-admin-bar-logout a', 'You are now logged out')];
    $call = '<methodCall><methodName>wp.getTerms</methodName><params>'
        . '<param><value>1</value></param><param><value>editor</value></param><param><value>editor-password</value></param>'
        . '<param><value>category</value></param></params></methodCall>';

    return [
        'reader' => new Visitor([
            Step::get('/', 'Note 60:'),
            Step::get('/page/' . ($round % 5 + 2) . '/', 'Newer Posts'),
            Step::get("/note-{$note(0)}/", 'Leave a Reply'),
            Step::get('/category/' . ['garden', 'travel', 'letters'][$round % 3] . '/', 'Category:'),
            Step::get('/tag/river/', 'Tag:'),
            Step::get('/2021/0' . ($round % 6 + 1) . '/', 'Month:'),
            Step::get('/author/editor/', 'Author:'),
            Step::get('/about', 'Colophon'),
            Step::get('/?s=' . ['lantern', 'copper+bridge', 'nothing'][$round % 3], 'Search results'),
            Step::get('/lost/', 'could not be found', 404),
            Step::get('/feed/', '<item>'),
            Step::get('/note-17/feed/atom/', '<entry>'),
            Step::get("/note-{$note(1)}/embed/", 'wp-embed'),
            Step::get('/wp-sitemap-posts-post-1.xml', 'note-33'),
            Step::get('/robots.txt', 'Disallow'),
            [
                Step::get("/note-{$note(2)}/", 'Leave a Reply'),
                Step::submit('#commentform', ['comment' => "It's round $round -- <b>again</b>.", 'author' => 'Dora', 'email' => 'dora@bench.invalid', 'wp-comment-cookies-consent' => true], 'awaiting moderation'),
            ],
            Step::post('/wp-comments-post.php', ['comment_post_ID' => 5, 'comment' => 'No name.'], 'required fields'),
        ]),
        'program' => new Visitor([
            Step::get('/wp-json/wp/v2/posts?per_page=4&_embed&page=' . ($round % 15 + 1), '"_embedded"'),
            Step::get('/wp-json/wp/v2/comments?per_page=20&order=asc', '"author_name"'),
            Step::get('/wp-json/wp/v2/tags?per_page=500', 'rest_invalid_param', 400),
            Step::get('/wp-json/oembed/1.0/embed?format=xml&url=http://bench.invalid/about/', '<provider_name>'),
            Step::json('POST', '/wp-json/wp/v2/posts', ['title' => 'Unsigned'], 'rest_cannot_create', 401),
            Step::send('POST', '/xmlrpc.php', $call, 'Workshop', headers: ['Content-Type' => 'text/xml']),
        ]),
        'administrator' => new Visitor([
            Step::get('/wp-admin/edit.php?paged=' . ($round % 3 + 1), 'Bulk actions'),
            Step::get('/wp-admin/edit.php?post_type=page', 'Colophon'),
            Step::get('/wp-admin/users.php', 'ben@bench.invalid'),
            Step::get('/wp-admin/themes.php', 'Twenty Twenty-Three'),
            Step::get('/wp-admin/options-permalink.php', 'Post name'),
            Step::get('/wp-admin/post.php?action=edit&post=' . ($round % 40 + 5), 'initializeEditor'),
            Step::get("/note-{$note(3)}/", 'Logged in as editor'),
            [
                Step::get('/wp-admin/options-reading.php', 'Reading Settings'),
                Step::submit('form[action="options.php"]', ['posts_per_rss' => (string) ($round % 5 + 4)], 'Settings saved'),
            ],
            [
                Step::get('/wp-admin/edit-tags.php?taxonomy=category', 'Add New Category'),
                Step::submit('#addtag', ['tag-name' => "Shelf $round", 'description' => 'Odds & ends'], 'Category added'),
            ],
            [
                Step::get('/wp-admin/edit-comments.php?comment_status=approved', 'In response to'),
                Step::follow('#the-comment-list .unapprove a', 'In response to'),
            ],
        ], $logIn('editor'), $logOut),
        'author' => new Visitor([
            Step::get('/wp-admin/plugins.php', 'not allowed', 403),
            Step::get('/wp-admin/upload.php?mode=list', 'Media Library'),
            [
                Step::get('/wp-admin/profile.php', 'Personal Options'),
                Step::submit('#your-profile', ['description' => "Here for $round rounds."], 'Profile updated'),
            ],
            [
                Step::get('/wp-admin/', 'Quick Draft'),
                Step::submit('#quick-press', ['post_title' => "Idea $round", 'content' => "Two lines,\nand a <script>third</script>."], "Idea $round"),
                Step::get('/wp-admin/edit.php?post_status=draft&post_type=post', "Idea $round"),
                Step::follow('#the-list .view a', 'Two lines'),
                Step::get('/wp-admin/edit.php?post_status=draft&post_type=post', "Idea $round"),
                Step::follow('#the-list .trash a', 'moved to the Trash'),
            ],
        ], $logIn('ben'), $logOut),
    ];
};
