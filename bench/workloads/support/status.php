<?php

// Requested from php-cgi before and after each iteration of an application.
require __DIR__ . '/probe.php';

echo json_encode([
    'cpu' => Workload\cpuMilliseconds(),
    'engine' => Workload\engine(),
    'tusk' => function_exists('Tusk\status') ? Tusk\status() : null,
]);
