<?php

declare(strict_types=1);

use Workload\Step;
use Workload\Visitor;

return static function (int $round): array {
    // One of the 15 notes on a shelf.
    $note = static fn(string $shelf): string => "/doku.php?id=$shelf:note-"
        . (4 * ($round % 15) + ['workshop' => 1, 'garden' => 2, 'letters' => 3, 'travel' => 4][$shelf]);
    $logIn = static fn(string $name): array => [
        Step::get('/doku.php?id=start&do=login', 'Remember me'),
        Step::submit('#dw__login', ['u' => $name, 'p' => 'wrong'], 'password was wrong', 403),
        Step::submit('#dw__login', ['u' => $name, 'p' => "$name-password"], 'Logged in as'),
    ];
    $logOut = [Step::get('/doku.php?id=start', 'Welcome aboard'), Step::follow('.action.logout a', 'Remember me')];
    $draft = "====== Idea $round ======\n\nA **bold** [[:start|start]] with a gazebo((Or a shed.)).\n\n"
        . "^ a ^ b ^\n| 1 | 2 |\n| ::: | 3 |\n\n<code sql>\nSELECT name FROM boats WHERE length > $round;\n</code>";
    $admin = '/doku.php?id=start&do=admin';

    return [
        'reader' => new Visitor([
            Step::get('/', 'Welcome aboard'),
            Step::get($note('garden'), 'Afterword'),
            Step::get($note('travel'), 'Afterword'),
            Step::get('/doku.php?id=wiki:welcome', 'your new DokuWiki'),
            Step::get('/doku.php?id=garden:lost', 'does not exist yet'),
            Step::get('/doku.php?id=private:plans', 'Permission Denied'),
            Step::get('/doku.php?id=start&do=index&idx=travel', 'Note 60'),
            Step::get("{$note('workshop')}&do=backlink", 'Backlinks'),
            Step::get("{$note('letters')}&do=edit", 'read only'),
            Step::get("{$note('travel')}&do=export_xhtml", 'Afterword'),
            Step::get("{$note('garden')}&do=export_raw", '====== Note'),
            Step::get('/doku.php?id=start&do=recent', 'Recent Changes'),
            Step::get('/feed.php?mode=list&ns=garden&type=atom1&content=html&num=4', '<entry>'),
            Step::get('/lib/exe/opensearch.php', 'Harbour Wiki'),
            Step::get('/lib/exe/detail.php?media=wiki:dokuwiki-128.png', 'dokuwiki-128.png'),
            Step::post('/lib/exe/ajax.php', ['call' => 'qsearch', 'q' => "note-$round"], ''),
            [
                Step::get('/doku.php?id=start', 'Welcome aboard'),
                Step::submit('#dw__search', ['q' => ['lantern copper', '"quiet river" -salt', 'orch* @garden', 'gazebo OR timber'][$round % 4]], 'Search'),
            ],
        ]),
        'writer' => new Visitor([
            [
                Step::get("/doku.php?id=drafts:idea-$round&do=edit", 'Edit summary'),
                Step::submit('#edbtn__preview', ['wikitext' => $draft], 'This is a preview'),
                Step::submit('#edbtn__save', ['summary' => 'A first thought'], '<strong>bold</strong>'),
                Step::get("/lib/exe/taskrunner.php?id=drafts:idea-$round", 'GIF89a'),
            ],
            [
                Step::get($note('letters'), 'Afterword'),
                Step::submit('.editbutton_1 form', [], 'Edit summary'),
                Step::submit('#edbtn__save', ['wikitext' => "====== A letter ======\n\nWritten in round $round.\n\n"], "in round $round"),
                Step::get("{$note('letters')}&do=revisions", 'Old Revisions'),
                Step::get("{$note('letters')}&do=diff&difftype=" . ['inline', 'sidebyside'][$round % 2], 'Differences'),
            ],
            [
                Step::get('/doku.php?id=start&do=profile', 'Update your account'),
                Step::submit('#dw__register', ['fullname' => "Ben the {$round}th", 'oldpass' => 'ben-password'], 'successfully updated'),
            ],
            Step::get('/doku.php?id=start&do=media&ns=wiki', 'Media Manager'),
            Step::post('/lib/exe/ajax.php', ['call' => 'linkwiz', 'q' => 'garden:'], 'note-18'),
            Step::get("$admin&page=config", 'For admins only'),
        ], $logIn('ben'), $logOut),
        'administrator' => new Visitor([
            Step::get('/doku.php?id=private:plans', 'Plans'),
            Step::get($admin, 'Administration'),
            Step::get("$admin&page=config", 'Configuration Manager'),
            Step::get("$admin&page=acl", 'Current ACL Rules'),
            Step::get("$admin&page=styling", 'Template Style Settings'),
            Step::get('/lib/exe/css.php?t=dokuwiki&preview=1', '.dokuwiki'),
            [
                Step::get("$admin&page=usermanager", 'Add'),
                Step::submit('button[name="fn[add]"]', [
                    'userid' => "guest$round", 'userpass' => 'guest-password', 'userpass2' => 'guest-password',
                    'username' => "Guest $round", 'usermail' => "guest$round@bench.invalid",
                ], 'User added successfully'),
            ],
        ], $logIn('ada'), $logOut),
    ];
};
