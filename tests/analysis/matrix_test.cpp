#include "wisdom/analysis/matrix.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/runs.hpp"

using namespace wisdom;
using analysis::Rank;
using Catch::Matchers::ContainsSubstring;
using record::Status;
using test::case_of;
using test::ended;
using Texts = std::vector<std::string>;

namespace {

struct Laid {
  explicit Laid(std::vector<record::Case> cases)
      : run{.cases = std::move(cases)}, analyzed(analysis::analyze(run, nullptr)), matrix(make_matrix(analyzed)) {}

  record::Run run;
  analysis::AnalyzedRun analyzed;
  analysis::Matrix matrix;
};

}  // namespace

TEST_CASE("the matrix has a header for each setting that differs, and a column for each mix that ran", "[analysis]") {
  const Laid laid({case_of("a", "onnxruntime", 16), case_of("a", "onnxruntime", 2), case_of("b", "libtorch", 2)});
  CHECK(laid.matrix.levels == Texts{"back end", "batch"});
  CHECK(laid.matrix.columns == std::vector<Texts>{{"onnxruntime", "2"}, {"onnxruntime", "16"}, {"libtorch", "2"}});
  CHECK_THAT(laid.matrix.notes.at(0), ContainsSubstring("precision fp32"));
}

TEST_CASE("a back end that ran nothing has no column, and is named below", "[analysis]") {
  const Laid laid({case_of("a", "libtorch"), ended(Status::unsupported, case_of("a", "libtorch", 8)),
                   ended(Status::unsupported, case_of("a", "openvino")),
                   ended(Status::not_run, case_of("a", "script"))});
  CHECK(laid.matrix.columns == std::vector<Texts>{{"1"}, {"8"}});
  CHECK_THAT(laid.matrix.notes.back(), ContainsSubstring("openvino (1 case), script (1 case)"));
}

TEST_CASE("a case that never ran stands in its model's row and its setting's column", "[analysis]") {
  const Laid laid({case_of("a", "libtorch"), case_of("a", "onnxruntime"), case_of("b", "libtorch"),
                   ended(Status::not_run, case_of("b", "onnxruntime"))});
  CHECK(laid.matrix.levels == Texts{"back end"});
  REQUIRE(laid.matrix.rows.size() == 2);
  CHECK(laid.matrix.rows[1].cells.at(1)->result->status == Status::not_run);
}

TEST_CASE("cases that do different work, or have the same settings, are different rows", "[analysis]") {
  std::vector cases(3, case_of("a", "libtorch"));
  cases[0].settings.length = 16;
  cases[1].settings.length = cases[2].settings.length = 64;
  cases[2].id = "again";
  const Laid laid(cases);
  Texts variants;
  for (const auto& row : laid.matrix.rows) variants.push_back(row.variant);
  CHECK(variants == Texts{"length=16", "length=64", "again"});
}

TEST_CASE("a row has a best only where an ok case clearly beats all others", "[analysis]") {
  const Laid laid({ended(Status::timeout, case_of("a", "libtorch", 1, 0.1)), case_of("a", "onnxruntime", 1, 1),
                   case_of("a", "openvino", 1, 1.02), case_of("a", "script", 1, 2)});
  const auto& row = laid.matrix.rows.at(0);
  CHECK(rank(row, analysis::kLatency) ==
        std::map<std::size_t, Rank>{{1, Rank::near_best}, {2, Rank::near_best}, {3, Rank::worst}});
  CHECK(rank(row, analysis::kThroughput).at(1) == Rank::near_best);
  const Laid clear({case_of("a", "onnxruntime", 1, 1), case_of("a", "openvino", 1, 1.2)});
  for (const auto* metric : {&analysis::kLatency, &analysis::kThroughput})
    CHECK(rank(clear.matrix.rows.at(0), *metric) == std::map<std::size_t, Rank>{{0, Rank::best}, {1, Rank::worst}});
  CHECK(rank(row, analysis::kMemory).empty());
}

TEST_CASE("cases that took turns have a winner through drift that would hide it", "[analysis]") {
  std::vector cases{test::made_up_case(10), test::with_latency_times(1.03, test::made_up_case(10))};
  cases[1].id = cases[1].settings.backend = "onnxruntime";
  CHECK(rank(Laid(cases).matrix.rows.at(0), analysis::kLatency).at(0) == Rank::near_best);
  cases[0].paired_run = cases[1].paired_run = "one";
  CHECK(rank(Laid(cases).matrix.rows.at(0), analysis::kLatency).at(0) == Rank::best);
}
