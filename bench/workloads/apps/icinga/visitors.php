<?php

declare(strict_types=1);

use Workload\Step;
use Workload\Visitor;

return static function (int $round): array {
    $logIn = static fn(string $name): array => [
        Step::get('/dashboard', 'Icinga Web 2 Login'),
        Step::submit('[name=btn_submit]', ['username' => $name, 'password' => 'wrong'], 'Incorrect username or password'),
        Step::submit('[name=btn_submit]', ['username' => $name, 'password' => "$name-password"], 'Dashboard'),
    ];
    $logOut = [Step::get('/authentication/logout', 'Icinga Web 2 Login')];
    $submit = static fn(array $fields, string $text, int $status = 200): Step
        => Step::submit('#col1 [name=btn_submit]', $fields, $text, $status);
    // Some forms lead to an address that only the site's JavaScript knows.
    $closed = ['Page not found', 404];
    $chapter = ['configuration', 'resources', 'authentication', 'Security', 'advanced-topics', 'upgrading'][$round % 6];
    $ajax = ['X-Requested-With' => 'XMLHttpRequest', 'X-Icinga-WindowId' => 'abcdefghijkl'];

    return [
        'stranger' => new Visitor([
            Step::get('/', 'Icinga Web 2 Login'),
            Step::get('/config/general', 'Icinga Web 2 Login'),
            Step::get('/nowhere', 'Page not found', 404),
            Step::get("/svg/chart.php?data=3,$round,5&colors=44bb77,ffaa44,ff5566", '<svg'),
            Step::get('/user/list?format=json', '', 401, ['Accept' => 'application/json']),
        ]),
        'operator' => new Visitor([
            Step::get('/about', 'Loaded Modules'),
            Step::get('/account', 'Your Current Timezone'),
            Step::get('/announcements', 'Announcements'),
            Step::get('/config/general', 'No permission', 403),
            Step::get('/search?q=lantern', 'Search'),
            Step::get('/layout/menu', 'Documentation', headers: $ajax),
            Step::get('/doc/icingaweb/toc', 'Authentication'),
            Step::get("/doc/icingaweb/chapter/$chapter", '</code>'),
            Step::get('/doc/search?q=' . ['ldap', 'permission', 'theme'][$round % 3], 'search-highlight'),
            [
                Step::get('/dashboard/new-dashlet', 'Add Dashlet'),
                $submit(['url' => 'about', 'dashlet' => "About $round", 'pane' => 'Mine'], "About $round"),
                Step::get('/dashboard/settings', "About $round"),
                Step::get('/dashboard/remove-pane?pane=Mine', 'Confirm Removal'),
                $submit([], 'Dashboard has been removed'),
            ],
            [
                Step::get('/navigation/add?type=menu-item', 'New Navigation Item'),
                $submit(['name' => "Link $round", 'url' => 'doc/icingaweb/toc'], 'successfully created'),
                Step::get("/navigation/remove?type=menu-item&name=Link%20$round", 'Confirm Removal'),
                $submit([], 'successfully removed'),
            ],
        ], $logIn('ben'), $logOut),
        'administrator' => new Visitor([
            Step::get('/config/modules', 'translation'),
            Step::get('/config/module?name=doc', 'Documentation module'),
            Step::get('/config/resource', 'users'),
            Step::get('/config/userbackend', 'User Group Backends'),
            Step::get('/user/list?sort=user_name&dir=desc&page=' . ($round % 3 + 1), 'User Backend'),
            Step::get('/user/list?(user_name=*a*|user_name=s*)&is_active=1', 'ada'),
            Step::get('/group/show?backend=database&group=operators', 'Members'),
            Step::get('/role/audit?user=ben&backend=database', 'Operators'),
            Step::get('/user/show?backend=database&user=ben', 'operators'),
            Step::get('/health', 'Health'),
            [Step::get('/config/general', 'Logging Type'), $submit([], 'successfully been stored')],
            [
                Step::get('/role/add', 'Inherit From'),
                $submit([], 'is required'),
                $submit(['name' => "Role $round", 'users' => 'ben, cleo'], ...$closed),
                Step::get("/role/remove?role=Role%20$round", 'Remove Role'),
                $submit([], ...$closed),
                Step::get('/role/list', 'Operators'),
            ],
            [
                Step::get('/group/add?backend=database', 'Group Name'),
                $submit(['group_name' => "team-$round"], 'Group added'),
                Step::get("/group/addmember?backend=database&group=team-$round", 'Users'),
                $submit(['user_name' => ['ada']], 'added successfully'),
            ],
            [
                Step::get('/announcements/new', 'Message'),
                $submit(['message' => "**Round $round** <i>begins</i>", 'start' => '2021-01-01T09:00:00', 'end' => '2099-01-01T09:00:00'], 'Announcement created'),
                Step::get('/layout/announcements', "Round $round", headers: $ajax),
                Step::get('/announcements', "Round $round"),
                Step::follow('a[href*="announcements/remove"]', 'Remove Announcement'),
                $submit([], 'Announcement removed'),
            ],
        ], $logIn('ada'), $logOut),
    ];
};
