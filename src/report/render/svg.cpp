#include "render/svg.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr double kPlotTop = 28;
constexpr double kPlotBottom = 208;
constexpr double kAxisHeight = 40;
constexpr double kLineHeight = 14;

constexpr std::array<std::string_view, kMostSeries> kShapes{
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-4-4h8v8h-8z", "M0-5 5 4H-5z",
    "M0-5.5 5.5 0 0 5.5-5.5 0z",         "M0 5 5-4H-5z",  "M-2-5h4v3h3v4H2v3h-4V2h-3v-4h3z"};

/// The inside of one `<svg>`. An x is a value of the axis, a y is in pixels.
class Canvas {
 public:
  explicit Canvas(const Axis& axis) : axis_(axis) {}

  void line(std::string_view style, double x1, double y1, double x2, double y2) {
    add(R"(<line class="{}" x1="{:.1f}%" y1="{:.0f}" x2="{:.1f}%" y2="{:.0f}"/>)", style, percent(x1), y1, percent(x2),
        y2);
  }

  /// Never so narrow that it cannot be seen.
  void box(stats::Interval range, double top, double height) {
    add(R"(<rect x="{:.2f}%" y="{:.1f}" width="{:.2f}%" height="{:.1f}"/>)", percent(range.low), top,
        std::max(percent(range.high) - percent(range.low), 0.4), height);
  }

  void part(const Strip::Part& part, double top, double height) {
    add(R"(<rect class="c{}" x="{:.2f}%" y="{:.0f}" width="{:.2f}%" height="{:.0f}"><title>{}</title></rect>)",
        part.colour, percent(part.range.low), top, percent(part.range.high) - percent(part.range.low), height,
        html_text(part.name));
  }

  void dot(double x, double y) { add(R"(<circle cx="{:.1f}%" cy="{:.0f}" r="2.5"/>)", percent(x), y); }

  void mark(std::size_t shape, double x, double y, std::string_view name) {
    add(R"(<svg x="{:.1f}%" y="{:.0f}"><path d="{}"><title>{}</title></path></svg>)", percent(x), y,
        kShapes[shape % kMostSeries], html_text(name));
  }

  /// Returns where it ends.
  double horizontal_axis(double y) {
    line("axis", axis_.low, y, axis_.high, y);
    const bool two_lines = std::ranges::any_of(axis_.ticks, [](const Tick& tick) { return !tick.below.empty(); });
    for (const auto& [value, label, below] : axis_.ticks) {
      line("axis", value, y, value, y + 4);
      text(percent(value), y + 17, label);
      if (!below.empty()) text(percent(value), y + 17 + kLineHeight, below);
    }
    const double end = y + kAxisHeight + (two_lines ? kLineHeight : 0);
    text(50, end - 5, axis_.title);
    return end;
  }

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(content_), format, std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] std::string finish(double height, std::string_view description) const {
    return fmt::format(R"(<svg width="100%" height="{:.0f}" role="img" aria-label="{}">{}</svg>)", height,
                       html_text(description), content_);
  }

 private:
  [[nodiscard]] double percent(double x) const { return 100 * axis_.share(x); }

  void text(double x_percent, double y, std::string_view content) {
    add(R"(<text x="{:.1f}%" y="{:.0f}">{}</text>)", x_percent, y, html_text(content));
  }

  const Axis& axis_;
  std::string content_;
};

}  // namespace

std::string html_text(std::string_view text) {
  std::string html;
  for (const char letter : printable_lines(text)) {
    constexpr std::array kEntities{"&amp;", "&lt;", "&gt;", "&quot;"};
    if (const auto special = std::string_view("&<>\"").find(letter); special != std::string_view::npos) {
      html += kEntities[special];
    } else {
      html += letter;
    }
  }
  return html;
}

std::string strip_svg(const Strip& strip, const Axis& axis, double height) {
  const double middle = height / 2;
  Canvas canvas(axis);
  for (const auto& tick : axis.ticks) canvas.line(tick.value == 0 ? "axis" : "grid", tick.value, 0, tick.value, height);
  if (strip.bar) canvas.box(*strip.bar, 6, height - 12);
  for (const auto& part : strip.parts) canvas.part(part, 4, height - 8);
  if (strip.limit) canvas.line("limit", *strip.limit, 0, *strip.limit, height);
  if (strip.whisker) canvas.line("whisker", strip.whisker->low, middle, strip.whisker->high, middle);
  if (strip.point) canvas.mark(3, *strip.point, middle, strip.value);
  // The first process is at the top, so equal values don't hide each other and a drift shows as a slant.
  for (double place = 0.5; const double value : strip.dots)
    canvas.dot(value, 5 + (height - 10) * place++ / static_cast<double>(strip.dots.size()));
  return canvas.finish(height, fmt::format("{}: {}", strip.name, strip.value));
}

std::string axis_svg(const Axis& axis) {
  Canvas canvas(axis);
  const double height = canvas.horizontal_axis(1);
  return canvas.finish(height, axis.title);
}

std::string plot_svg(const Plot& plot) {
  const auto y = [&](double value) { return kPlotBottom - (kPlotBottom - kPlotTop) * plot.y.share(value); };
  Canvas canvas(plot.x);
  canvas.add(R"(<text class="start" x="-48" y="12">{}</text>)", html_text(plot.y.title));
  for (const auto& tick : plot.y.ticks) {
    canvas.line("grid", plot.x.low, y(tick.value), plot.x.high, y(tick.value));
    canvas.add(R"(<text class="end" x="-7" y="{:.0f}">{}</text>)", y(tick.value) + 4, html_text(tick.label));
  }
  for (const auto& [range, height] : plot.bins) {
    const double top = std::min(y(height), kPlotBottom - 2);
    canvas.box(range, top, kPlotBottom - top);
  }
  if (plot.limit) canvas.line("limit", plot.x.low, y(*plot.limit), plot.x.high, y(*plot.limit));
  const double height = canvas.horizontal_axis(kPlotBottom);
  for (std::size_t number = 0; number < plot.series.size(); ++number) {
    canvas.add(R"(<g class="s{}">)", number % kMostSeries);
    for (const Point* before = nullptr; const auto& point : plot.series[number].points) {
      if (before != nullptr && !point.apart) canvas.line("curve", before->x, y(before->y), point.x, y(point.y));
      if (point.interval) canvas.line("curve", point.x, y(point.interval->low), point.x, y(point.interval->high));
      canvas.mark(number, point.x, y(point.y), point.name);
      before = &point;
    }
    canvas.add("</g>");
  }
  for (const Point* before = nullptr; const auto& corner : plot.levels) {
    if (before != nullptr && !corner.apart) canvas.line("limit", before->x, y(before->y), corner.x, y(corner.y));
    before = &corner;
  }
  return canvas.finish(height, fmt::format("{}: {} against {}", plot.title, plot.y.title, plot.x.title));
}

std::string key_svg(std::size_t series) {
  return fmt::format(R"(<svg class="s{}" width="12" height="12" viewBox="-6 -6 12 12"><path d="{}"/></svg>)",
                     series % kMostSeries, kShapes[series % kMostSeries]);
}

}  // namespace wisdom::report
