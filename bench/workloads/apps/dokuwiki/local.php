<?php

$conf = [
    'title' => 'Harbour Wiki',
    'savedir' => './data',
    'baseurl' => 'http://bench.invalid',
    'useacl' => 1,
    'superuser' => '@admin',
    'passcrypt' => 'smd5',
    'autopasswd' => 0,
    'useheading' => 1,
    'youarehere' => 1,
    'breadcrumbs' => 0,
    // Every page is rendered anew. With the cache, that would depend on the second in which a file was written.
    'cachetime' => -1,
    'updatecheck' => 0,
    'dnslookups' => 0,
] + $conf;
