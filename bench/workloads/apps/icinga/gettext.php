<?php

// For a PHP without gettext: every message stays in English, as it does when no catalogue is installed.

function bindtextdomain(string $domain, string $directory): string
{
    return $directory;
}

function bind_textdomain_codeset(string $domain, string $codeset): string
{
    return $codeset;
}

function textdomain(string $domain): string
{
    return $domain;
}

function gettext(string $message): string
{
    return $message;
}

function dgettext(string $domain, string $message): string
{
    return $message;
}

function ngettext(string $singular, string $plural, int $count): string
{
    return $count === 1 ? $singular : $plural;
}

function dngettext(string $domain, string $singular, string $plural, int $count): string
{
    return ngettext($singular, $plural, $count);
}
