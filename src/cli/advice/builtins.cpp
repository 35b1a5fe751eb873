#include <algorithm>

#include "cli/advice/advice.h"
#include "cli/text.h"

namespace tusk::cli::advice {
namespace {

struct Family {
  std::string_view names;  // One that ends in * stands for all that begin so.
  std::string_view what;   // It follows the name.
  std::string_view remedy;
};

// The first that fits counts.
constexpr Family kFamilies[] = {
    {"in_array array_search", "compares the elements of the array one by one, at each call.",
     "Keep the values as keys, with `$set[$value] = true` or one `array_flip()` before the loop, "
     "and ask `isset($set[$value])`."},
    {"array_merge array_merge_recursive array_replace array_replace_recursive",
     "copies every element of its arguments into a new array.",
     "To add to an array, append in place: `$all[] = $item` or `array_push($all, ...$more)`. Or "
     "collect the parts, and call `array_merge(...$parts)` once, after the loop."},
    {"array_shift array_unshift array_splice", "moves and renumbers all the other elements.",
     "For a queue, keep an index of its head or use `SplQueue`. Or work at the array's end, with "
     "`$list[] = $item` and `array_pop()`."},
    {"array_slice array_reverse array_chunk array_pad range array_fill",
     "builds a new array, element by element.",
     "Pass the array whole with a start and an end, and walk it with `for` and an index."},
    {"array_keys array_values array_column array_flip array_combine array_fill_keys "
     "iterator_to_array",
     "builds a new array from all the elements.",
     "Call it once, before the loop. For one key there are `isset()`, `array_key_first()` and "
     "`array_key_last()`, and `foreach` needs no copy."},
    {"array_unique array_diff* array_intersect* array_udiff* array_uintersect*",
     "goes through all the elements of its arguments, at each call.",
     "Call it once, after the loop. Or keep the values as keys, which are unique and quick to test "
     "with `isset()`."},
    {"sort rsort asort arsort ksort krsort natsort natcasesort array_multisort",
     "sorts the whole array, at each call.",
     "Sort once, after the array is complete. For the least or the greatest, use `min()` or "
     "`max()`; to take them out one by one, `SplMinHeap` or `SplPriorityQueue`."},
    {"usort uasort uksort", "sorts the whole array, with a call for each comparison.",
     "Sort once, after the array is complete. Compute each element's key beforehand, and sort by "
     "those with `asort()` or `array_multisort()`."},
    {"array_sum array_product array_count_values min max",
     "goes through all of an array, at each call.",
     "Keep a running total or extreme, and update it when an element changes."},
    {"array_map array_filter array_reduce array_walk* array_find* array_any array_all",
     "calls back for the elements one by one.",
     "Join a chain of these into one `foreach`, which builds no arrays in between and can stop "
     "early. If it searches the same array again and again, index that by key once."},
    {"preg_*", "runs a regular expression.",
     "For a fixed text, use `str_contains()`, `str_starts_with()`, `explode()` or `str_replace()`. "
     "Else anchor the pattern, avoid a leading `.*`, and give it less text."},
    {"mb_substr mb_strlen mb_strpos mb_stripos iconv_substr iconv_strlen grapheme_*",
     "counts characters from the start of the string, at each call.",
     "Split the string once with `mb_str_split()`, and keep its length in a variable."},
    {"substr substr_replace str_repeat str_pad strrev trim ltrim rtrim",
     "copies its result into a new string.",
     "Keep an offset into a long string instead of cutting pieces off it: `strpos()`, "
     "`substr_compare()` and `preg_match()` all take one."},
    {"str_replace str_ireplace strtr", "searches the whole string, and copies it if it changes.",
     "Make all replacements in one `strtr($text, $pairs)`, and on the parts before you join them."},
    {"strpos stripos strrpos strstr stristr str_contains substr_count",
     "searches through the string.",
     "Go on from the last offset. To look words up in a list, make them the keys of an array."},
    {"explode str_split str_getcsv implode join", "makes a copy of every part.",
     "Split or join once, outside the loop. For the first parts only, give `explode()` a limit."},
    {"json_decode unserialize parse_ini_* parse_str yaml_parse* simplexml_load_*",
     "parses its whole input, at each call.",
     "Parse once, and keep the result. Across requests, keep it in a PHP file that returns an "
     "array, which opcache holds."},
    {"json_encode serialize var_export print_r", "writes out the whole value, at each call.",
     "Encode once, at the end. For a key or a comparison, use an id or `spl_object_id()`, and to "
     "copy, `clone`."},
    {"password_hash password_verify crypt hash_pbkdf2 sodium_crypto_pwhash*",
     "is slow on purpose, to protect passwords.",
     "Keep its cost. Call it once for each login, and remember the outcome in the session."},
    {"md5* sha1* hash hash_file hash_hmac crc32", "reads all of its input.",
     "Keep the hash of what does not change. Where nobody can choose the input, as for a key of "
     "your own cache, `hash('xxh128', $text)` is many times faster."},
    {"strtotime date date_create* mktime gmdate DateTime*",
     "works through the calendar and the rules of the time zone.",
     "Convert each distinct date once and keep the result, and compare timestamps as ints."},
    {"debug_backtrace debug_print_backtrace", "copies the stack of calls.",
     "Pass `DEBUG_BACKTRACE_IGNORE_ARGS` and a limit, or take it only when it is shown."},
    {"Exception::* Error::* ErrorException::*", "sets up an exception.",
     "For an outcome that is common, return `null` or `false`, and keep exceptions for rare ones."},
    {"Reflection*", "looks into classes at run time.",
     "Keep what it finds out in a static array, by the name of the class."},
    {"file_exists is_file is_dir is_readable filemtime filesize realpath stat glob scandir",
     "asks the file system.",
     "Remember the answer. For an autoloader, run `composer dump-autoload --optimize`."},
    {"file_get_contents file file_put_contents fopen fclose fwrite fputs fread fgetc fflush",
     "goes to the operating system.",
     "Open or read a file once, outside the loop, and read or write it in large pieces."},
    {"PDO* mysqli* pg_* SQLite3*", "talks to the database, and converts its rows.",
     "Fetch what a loop needs in one query, with only the columns that it uses, and prepare a "
     "statement once."},
    {"gc_collect_cycles", "goes through all that may be part of a cycle.",
     "Call it less often, such as once in a thousand jobs."},
    {"*", "takes this time itself, and no JIT makes a built-in faster.",
     "Call it less often or with less data: move it out of the loop, or keep its result for "
     "arguments that come again."}};

bool belongsTo(const Family& family, const std::string& name) {
  return std::ranges::any_of(split(family.names, ' '), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  });
}

}  // namespace

Advice onBuiltin(const std::string& name) {
  const Family& family =
      *std::ranges::find_if(kFamilies, [&](const Family& each) { return belongsTo(each, name); });
  return {"builtin", name + "() " + std::string{family.what}, family.remedy};
}

}  // namespace tusk::cli::advice
