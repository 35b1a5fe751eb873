<?php
// The built-ins that have helpers of their own, on many inputs that keep compiled code in them. A result's identity
// shows in debug_zval_dump(), and what became a root in gc_status().
namespace App;
require __DIR__ . '/probe.inc';

function sweep(array $subjects, array ...$lists): void
{
    $sets = [[]];
    foreach ($lists as $list) { $sets = array_merge(...array_map(fn($set) => singly($list, ...$set), $sets)); }
    foreach ($subjects as $title => $subject) {
        for ($round = 0; $round < 1 + intdiv(60, count($sets)) + 1; $round++) {
            gc_collect_cycles();
            ob_start();
            foreach ($sets as $set) { debug_zval_dump($subject(...$set)); }
            $results = ob_get_clean();
            echo $title, ' ', strlen($results), ' #', crc32($results), ' roots ', gc_status()['roots'], "\n";
        }
    }
}
function both(array $texts): array { return [...$texts, ...array_map('fresh', $texts)]; }

$bytes = array_map('chr', range(0, 255));
$padded = [...both(['', ' ', 'a', ' a', 'a ', " \t\n\r\0\x0b", '  two words  ', '//a/b//', str_repeat(' x', 20)]), ...array_map(fn($byte) => "$byte.$byte", $bytes)];
sweep([
    'trim' => fn($s) => trim($s), 'ltrim' => fn($s) => ltrim($s), 'rtrim' => fn($s) => rtrim($s), 'qualified' => fn($s) => \trim($s),
    'one' => fn($s) => trim($s, '/'), 'list' => fn($s) => [ltrim($s, " /\0~?@"), rtrim($s, "\x7f.a")], 'none' => fn($s) => trim($s, ''),
    'range' => fn($s) => trim($s, 'a..z'), 'high' => fn($s) => trim($s, "\xa0 "), 'upper' => fn($s) => strtoupper($s),
], $padded);
sweep([
    'ctype' => fn($s) => !function_exists('ctype_alnum') ?: [ctype_alnum($s), ctype_alpha($s), ctype_digit($s), ctype_lower($s), ctype_space($s), ctype_upper($s), ctype_xdigit($s)],
    'numeric' => fn($s) => is_numeric($s),
], [...STRINGS, ...$bytes, '12a', 'abC', '.5', '5.', '1e', '0x1A', "1\n", "\n1"]);
sweep(['numeric of any' => fn($value) => is_numeric($value)], MIXED);

$places = [0, 1, 3, 7, 8, -1, -3, -8, PHP_INT_MAX, PHP_INT_MIN];
$texts = ['', 'aab c@?a', "\0a\xff\0", "\xe1\xa0a"];
sweep([
    'strspn' => fn($s, $from, $length) => [strspn($s, "ab\0"), strspn($s, 'ab ', $from), strspn($s, 'abc @', $from, $length), strspn($s, 'a', $from, null)],
    'strcspn' => fn($s, $from, $length) => [strcspn($s, "\0"), strcspn($s, ' ?', $from), strcspn($s, '@a', $from, $length), strcspn($s, "\xff", $from, null)],
], $texts, $places, $places);
sweep(['spans in lists' => fn($s, $list, $from) => [strspn($s, $list, $from), strcspn($s, $list, $from, 5)]], $texts, ['a', "b\0", "\xffa ", 'c'], $places);

$haystacks = both(['', 'a', ',', 'aa', 'aaa', 'a,b', ',a,,bc,', 'ab', str_repeat('ab,', 40), "a\0b"]);
$needles = ['a', ',', 'aa', 'ab', "\0", ',a,,bc,,'];
sweep([
    'explode' => function ($s, $by) { $parts = explode($by, $s); $parts[] = 'next'; return $parts; }, 'count' => fn($s, $of) => substr_count($s, $of),
    // The size of what memcmp() gives depends on addresses.
    'order' => fn($a, $b) => [strcmp($a, $b) <=> 0, strcasecmp($a, strtoupper($b)), strncmp($a, $b, 0), strncmp($a, $b, 2) <=> 0, strncmp($a, $b, PHP_INT_MAX) <=> 0],
], $haystacks, $needles);
sweep(['replace' => fn($s, $old, $new) => str_replace($old, $new, $s)], $haystacks, ['', ...$needles], both(['', 'x', 'xy', 'a longer replacement']));

$pages = [...both(['', 'a', '<a href="x">it\'s &amp; more</a>', 'größe < 10 €', "\u{10ffff}&"]), ...array_slice($bytes, 0, 128)];
sweep(['html' => fn($s) => htmlspecialchars($s), 'html in full' => fn($s) => htmlspecialchars($s, ENT_QUOTES, 'utf-8', true)], $pages);
$flags = [];
foreach ([ENT_NOQUOTES, 1, ENT_COMPAT, ENT_QUOTES | ENT_IGNORE] as $quotes) { foreach ([ENT_HTML401, ENT_XML1, ENT_XHTML, ENT_HTML5, 1 << 32] as $type) { $flags[] = $quotes | $type; } }
sweep(['html with flags' => fn($s, $flags, $charset) => htmlspecialchars($s, $flags, $charset)], array_slice($pages, 0, 5), $flags, ['UTF-8', '']);

class Base { private function hidden() {} public static function Make() {} }
class Magic extends Base { public function __call($name, $arguments) {} }
sweep(['classes' => fn($object, $name) => [get_class($object), method_exists($object, $name)]], [new Base, new Magic, new \ArrayObject], both(['hidden', 'MAKE', 'count', 'absent', '', '__call']));

// What the helpers decline.
probe(['html' => fn($s, $flags, $charset) => bin2hex(htmlspecialchars($s, $flags, $charset))], ['<', ENT_QUOTES, 'UTF-8'],
    ["<\xff", ENT_QUOTES, 'UTF-8'], ["\xed\xa0\x80", ENT_SUBSTITUTE, 'UTF-8'], ["\x01", ENT_DISALLOWED, 'UTF-8'], ["\xe4<", 3, 'ISO-8859-1'], ['<', 3, 'utf-80'], ['<', 3, null]);
probe(['default charset' => function ($setting, $charset) { ini_set($setting, $charset); $page = htmlspecialchars("\xc3\xa4\x83<"); $other = htmlspecialchars("\xc3\xa4<"); ini_set($setting, 'UTF-8'); return bin2hex($page . $other); }],
    ['default_charset', 'UTF-8'], ['default_charset', 'SJIS'], ['default_charset', ''], ['internal_encoding', 'ISO-8859-1'], ['default_charset', 'none']);
probe(['explode' => fn($s) => explode($s, 'a,b'), 'count' => fn($s) => substr_count('a,b', $s), 'strcspn' => fn($s) => [strcspn("a\0b", $s), strspn("\0", $s)]], [','], [''], [1], [null]);
probe(['strncmp' => fn($count) => strncmp('ab', 'ac', $count) <=> 0], [2], [-1], ['1']);
probe(['long replacement' => fn($count) => crc32(str_replace('a', str_repeat('b', $count), 'banana'))], [2], [600_000]);
probe(['method_exists' => fn($object) => method_exists($object, '__invoke')], [new Base], [fn() => 1], [Base::class], [1]);
