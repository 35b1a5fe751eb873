<?php

// Hot code outside any function: every iteration includes a script, whose variables live in
// a symbol table.
return function (): string {
    return require __DIR__ . '/top_level.inc';
};
