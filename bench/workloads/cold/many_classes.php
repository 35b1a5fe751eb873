<?php

// Loads a library and hardly runs it, as a command does that only prints its usage.
require 'PhpParser/autoload.php';

$library = dirname(stream_resolve_include_path('PhpParser/autoload.php'));
$files = glob("$library/{Node,Node/Expr,Node/Stmt,Builder,Parser,PrettyPrinter}/*.php", GLOB_BRACE);
echo count(array_filter(array_map('class_exists', substr_replace(
    str_replace([$library, '/'], ['PhpParser', '\\'], $files),
    '',
    -strlen('.php'),
)))), " classes\n";
