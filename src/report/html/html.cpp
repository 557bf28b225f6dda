#include <array>

#include <fmt/format.h>
#include <inja/inja.hpp>

#include "html/page.hpp"
#include "html/svg.hpp"
#include "wisdom/core/json.hpp"

// Templates get markup, never users' text: each string passes `html_text` here, or in svg.cpp.
namespace wisdom::report {
namespace {

enum class Layout { page, grid, choice, strips, plots, facts };

constexpr auto kTemplates = std::to_array<std::string_view>({
#include "page.html.inc"
    ,
#include "grid.html.inc"
    ,
#include "choice.html.inc"
    ,
#include "strips.html.inc"
    ,
#include "plots.html.inc"
    ,
#include "facts.html.inc"
});

constexpr std::string_view kStyle =
#include "style.css.inc"
    ;

constexpr std::string_view kScript =
#include "script.js.inc"
    ;

class Templates {
 public:
  Templates() {
    environment_.set_trim_blocks(true);
    parsed_.reserve(kTemplates.size());
    for (const auto text : kTemplates) parsed_.push_back(environment_.parse(text));
  }

  std::string fill(Layout layout, const Json& data) {
    return environment_.render(parsed_[static_cast<std::size_t>(layout)], data);
  }

 private:
  inja::Environment environment_;
  std::vector<inja::Template> parsed_;
};

std::string fill(Layout layout, const Json& data) {
  thread_local Templates templates;
  return templates.fill(layout, data);
}

std::string_view class_of(Tone tone) {
  return std::array{"", "strong", "quiet", "good", "warning", "bad"}[static_cast<std::size_t>(tone)];
}

std::string element(std::string_view tag, const Paragraph& line) {
  if (line.tone == Tone::plain) return fmt::format("<{0}>{1}</{0}>", tag, html_text(line.text));
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, class_of(line.tone), html_text(line.text));
}

std::string markup(const Cells& cells, std::string_view tag) {
  std::string html;
  const auto out = std::back_inserter(html);
  for (const auto& cell : cells) {
    fmt::format_to(out, "<{}", tag);
    if (cell.align == Align::right || cell.tone != Tone::plain) {
      const std::string_view side = cell.align == Align::left ? "" : cell.tone == Tone::plain ? "n" : "n ";
      fmt::format_to(out, R"( class="{}{}")", side, class_of(cell.tone));
    }
    if (cell.span > 1) fmt::format_to(out, R"( colspan="{}")", cell.span);
    if (cell.key) fmt::format_to(out, R"( data-key="{:.9g}")", *cell.key);
    if (cell.link.empty()) {
      fmt::format_to(out, ">{}", html_text(cell.text));
    } else {
      fmt::format_to(out, R"(><a href="{}">{}</a>)", html_text(cell.link), html_text(cell.text));
    }
    for (const auto& line : cell.below) html += element("small", line);
    fmt::format_to(out, "</{}>", tag);
  }
  return html;
}

std::string render(const Heading& heading) { return element("h2", {heading.text}); }

std::string render(const Paragraph& paragraph) { return element("p", paragraph); }

std::string render(const Lead& lead) {
  std::string html;
  for (const auto& line : lead.lines) html += render(line);
  return fmt::format(R"(<div class="lead">{}</div>)", html);
}

std::string render(const Tiles& tiles) {
  return fmt::format(R"(<ul class="tiles">{}</ul>)", markup(tiles.cells, "li"));
}

std::string render(const Verbatim& verbatim) {
  return render(aside(verbatim.introduction)) + element("pre", {verbatim.text});
}

std::string render(const Facts& facts) {
  auto rows = Json::array();
  for (const auto& [name, value] : facts.facts)
    rows.push_back({{"name", html_text(name)}, {"value", html_text(value)}});
  return fill(Layout::facts, {{"facts", std::move(rows)}});
}

std::string render(const Grid& grid) {
  std::size_t columns = 0;
  for (const auto& cell : grid.head.back()) columns += cell.span;
  Json data{{"caption", html_text(grid.caption)}, {"columns", columns}, {"groups", Json::array()}};
  for (const auto& row : grid.head) data["head"].push_back(markup(row, "th"));
  for (const auto& group : grid.groups) {
    auto rows = Json::array();
    for (const auto& row : group.rows) rows.push_back(markup(row, "td"));
    data["groups"].push_back({{"title", html_text(group.title)}, {"rows", std::move(rows)}});
  }
  return fill(Layout::grid, data);
}

std::string render(const Choice& choice) {
  Json data;
  for (const auto& grid : choice.grids) {
    data["names"].push_back(html_text(grid.title));
    data["tables"].push_back(render(grid));
  }
  return fill(Layout::choice, data);
}

std::string render(const Strips& strips) {
  Json data{{"axis", axis_svg(strips.axis)}, {"rows", Json::array()}};
  for (const auto& strip : strips.rows) {
    data["rows"].push_back({{"name", html_text(strip.name)},
                            {"meaning", html_text(strip.meaning)},
                            {"value", html_text(strip.value)},
                            {"detail", html_text(strip.detail)},
                            {"tone", class_of(strip.tone)},
                            {"svg", strip_svg(strip, strips.axis)}});
  }
  return fill(Layout::strips, data);
}

std::string render(const Plots& plots) {
  auto figures = Json::array();
  for (const auto& plot : plots.plots) {
    auto legend = Json::array();
    for (std::size_t at = 0; at < plot.series.size(); ++at) {
      if (!plot.series[at].name.empty()) legend.push_back(key_svg(at) + html_text(plot.series[at].name));
    }
    figures.push_back({{"title", html_text(plot.title)},
                       {"caption", html_text(plot.caption)},
                       {"svg", plot_svg(plot)},
                       {"legend", std::move(legend)}});
  }
  return fill(Layout::plots, {{"plots", std::move(figures)}});
}

std::string render(const Blocks& blocks) {
  std::string html;
  for (const auto& block : blocks) html.append(std::visit([](const auto& one) { return render(one); }, block)) += '\n';
  return html;
}

}  // namespace

std::string to_html(const Page& page) {
  Json data{{"title", html_text(page.title)},
            {"subtitle", html_text(page.subtitle)},
            {"home", html_text(page.home)},
            {"content", render(page.blocks)},
            {"folds", Json::array()},
            {"footer", html_text(page.footer)},
            {"style", kStyle},
            {"script", kScript}};
  for (const auto& fold : page.folds) {
    data["folds"].push_back({{"anchor", html_text(fold.anchor)},
                             {"title", html_text(fold.title)},
                             {"gist", element("small", fold.gist)},
                             {"open", fold.open},
                             {"content", render(fold.blocks)}});
  }
  return fill(Layout::page, data);
}

}  // namespace wisdom::report
