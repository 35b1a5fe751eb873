#include "cli/report/html.h"

#include <fmt/format.h>

namespace tusk::cli::report {

std::string escaped(std::string_view text) {
  std::string html;
  for (size_t at = 0; (at = text.find_first_of("<>&\"'")) != text.npos; text.remove_prefix(at + 1))
    html.append(text.substr(0, at)).append(fmt::format("&#{};", int{text[at]}));
  return html.append(text);
}

std::string anchorOf(uint32_t function) { return fmt::format("f{}", function); }

std::string anchorOf(uint32_t function, uint32_t line) {
  return fmt::format("f{}-{}", function, line);
}

std::string numberCell(const std::string& number) {
  return R"(<td class="number">)" + number + "</td>";
}

std::string segment(std::string_view style, double part, double whole) {
  if (part <= 0 || whole <= 0) return "";
  return fmt::format(R"(<span class="{}" style="width:{:.1f}%"></span>)", style,
                     100 * part / whole);
}

}  // namespace tusk::cli::report
