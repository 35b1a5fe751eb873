<?php

// Does what the configuration of a web server would, and then starts Icinga Web.
$instance = dirname(__DIR__);
putenv("ICINGAWEB_CONFIGDIR=$instance/config");
putenv("ICINGAWEB_STORAGEDIR=$instance/storage");
putenv("ICINGAWEB_LIBDIR=$instance/icinga-php");
putenv("TMPDIR=$instance/tmp");
ini_set('session.save_path', "$instance/sessions");
$_SERVER['PHP_SELF'] = '/index.php';
$_SERVER['SERVER_SOFTWARE'] ??= 'bench';
// A screen on the wall needs no login, and so no cookie.
if (isset($_GET['showFullscreen'])) {
    $_SERVER['REMOTE_USER'] = 'screen';
}

if (!extension_loaded('gettext')) {
    require __DIR__ . '/gettext.php';
}
require "$instance/library/Icinga/Application/webrouter.php";
