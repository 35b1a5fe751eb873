<?php

// A must-use plugin: the site sends no HTTP request (not even to itself) and no mail.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Outgoing HTTP is switched off.'));
add_filter('pre_wp_mail', '__return_false');
