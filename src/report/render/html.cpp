#include "render/html.hpp"

#include <array>

#include <fmt/format.h>
#include <inja/inja.hpp>

#include "render/html_table.hpp"
#include "render/svg.hpp"
#include "wisdom/core/json.hpp"

// Templates get markup, never users' text: each string passes `html_text` here, in html_table.cpp or in svg.cpp.
namespace wisdom::report {
namespace {

enum class Layout { page, grid, choice, strips, plots, facts, panels };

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
    ,
#include "panels.html.inc"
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

std::string render(const Heading& heading) { return element("h2", {heading.text}); }

std::string render(const Paragraph& paragraph) { return element("p", paragraph); }

std::string render(const KeyPoints& points) {
  std::string html;
  for (const auto& line : points.lines) html += render(line);
  return fmt::format(R"(<div class="key-points">{}</div>)", html);
}

std::string render(const Tiles& tiles) {
  std::string html;
  for (const auto& cell : tiles.cells) html += cell_html(cell, "li");
  return fmt::format(R"(<ul class="tiles">{}</ul>)", html);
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

std::string render(const Table& table) {
  auto groups = Json::array();
  for (std::size_t at = 0; auto& row : body_html(table)) {
    const auto& title = table.rows[at].group;
    if (at == 0 || title != table.rows[at - 1].group)
      groups.push_back({{"title", html_text(title)}, {"rows", Json::array()}});
    groups.back()["rows"].push_back(std::move(row));
    ++at;
  }
  auto html = fill(Layout::grid, {{"caption", html_text(table.caption)},
                                  {"columns", table.columns.size()},
                                  {"head", head_html(table)},
                                  {"groups", std::move(groups)}});
  for (const auto& note : table.notes) html += render(aside(note));
  return html;
}

std::string render(const Tabs& tabs) {
  Json data;
  for (const auto& table : tabs.tables) {
    data["names"].push_back(html_text(table.name));
    data["tables"].push_back(render(table));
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

std::string render(const Panels& chart) {
  constexpr double kRowHeight = 26;
  Json data{{"legend", Json::array()}, {"caption", html_text(chart.caption)}};
  for (const auto& panel : chart.panels) {
    auto rows = Json::array();
    for (const auto& strip : panel.rows)
      rows.push_back({{"name", html_text(strip.name)},
                      {"value", html_text(strip.value)},
                      {"svg", strip_svg(strip, panel.axis, kRowHeight)}});
    data["panels"].push_back({{"rows", std::move(rows)}, {"axis", axis_svg(panel.axis)}});
  }
  for (const auto& [colour, name] : chart.legend)
    data["legend"].push_back({{"colour", colour}, {"name", html_text(name)}});
  return fill(Layout::panels, data);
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
  for (const auto& section : page.sections) {
    data["folds"].push_back({{"anchor", html_text(section.anchor)},
                             {"title", html_text(section.title)},
                             {"gist", element("small", section.gist)},
                             {"open", section.open},
                             {"content", render(section.blocks)}});
  }
  return fill(Layout::page, data);
}

}  // namespace wisdom::report
