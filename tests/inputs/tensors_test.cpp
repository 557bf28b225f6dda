#include "wisdom/inputs/tensors.hpp"

#include <numeric>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"

namespace wisdom::inputs {
namespace {

using Catch::Matchers::ContainsSubstring;

const fs::path kFixtures = "tests/fixtures/graphs";

template <class T>
std::vector<T> values_of(const protocol::Tensor& tensor) {
  const auto* first = reinterpret_cast<const T*>(tensor.bytes.data());
  const std::span values(first, tensor.bytes.size() / sizeof(T));
  return {values.begin(), values.end()};
}

std::string tensor_refusal(const fs::path& path) {
  return test::error_of(Fault::input, [&] { std::ignore = read_tensor(path); });
}

TEST_CASE("a table reads the same however a spreadsheet saved it", "[inputs]") {
  const test::Scratch folder;
  const auto* content =
      GENERATE("1.5,-2\n3,4e1\n", "\xEF\xBB\xBFx;y\r\n1,5;-2\r\n3;40\r\n", "a\tb\n1.5\t-2\n3\t+40",
               "Boxes,,\n,,\n\"x, left\",y,\n\"1.5\", -2,\n3,40,\n", "sep=;\n1,5;-2\n3;40\n\n",
               "Boxes\n\"x\nleft\";y\n1,5;-2\n3;40\n;\n", "My data;\n1,5;-2\n3;40\n", "# boxes\n1.5,-2\n3,40\n",
               "Boxes, left\nMay, June\n1,5;-2\n3;40\n", "a;b\nc;d\ne;f\nx,y\n1.5,-2\n3,40\n");
  const auto tensor = read_tensor(folder.write("table.CSV", content));
  CHECK(tensor.shape == protocol::Shape{2, 2});
  CHECK(values_of<double>(tensor) == std::vector<double>{1.5, -2, 3, 40});
}

TEST_CASE("a row of a table may be a whole image, or count from zero", "[inputs]") {
  const test::Scratch folder;
  std::string row = "0";
  for (int at = 1; at < 200'000; ++at) row += "," + std::to_string(at);
  CHECK(read_tensor(folder.write("table.csv", row)).shape == protocol::Shape{1, 200'000});
}

TEST_CASE("a table that could be misread is refused with its line", "[inputs]") {
  const test::Scratch folder;
  const auto [content, cause] = GENERATE(table<std::string, std::string>({{"1,2\n3\n", "line 2"},
                                                                          {"1,2\n3,tea\n", "\"tea\""},
                                                                          {"1,,2\n", "not a number"},
                                                                          {"\"1,234\",2\n", "\"1,234\""},
                                                                          {"1.234;2,5\n", "decimal mark"},
                                                                          {"\"1,234\"\n", "\"1,234\""},
                                                                          {"x\n1,5\n", "2 values, not 1"},
                                                                          {",x\n0,7\n", "index"},
                                                                          {"0,1\n0.5,2\n", "pandas"},
                                                                          {",0\n0,2\n", "pandas"},
                                                                          {"nan,NA\n1,2\n", "\"nan\""},
                                                                          {"x,y\n", "no numbers"}}));
  CHECK_THAT(tensor_refusal(folder.write("table.csv", content)), ContainsSubstring(cause));
}

TEST_CASE("an array reads the same in any order of bytes and of dimensions", "[inputs]") {
  const auto tensor = read_tensor(kFixtures / GENERATE("plain.npy", "fortran-big-endian.npy"));
  std::vector<std::int16_t> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  CHECK(tensor.shape == protocol::Shape{2, 3, 4});
  CHECK(values_of<std::int16_t>(tensor) == counting);
}

TEST_CASE("arrays of other things than numbers, and files that are cut off, are refused", "[inputs]") {
  CHECK_THAT(tensor_refusal(kFixtures / "words.npy"), ContainsSubstring("<U3"));
  const test::Scratch folder;
  const std::string name = GENERATE("plain.npy", "photo.png", "photo.jpg");
  const auto whole = read_file(kFixtures / name, Fault::input);
  for (std::size_t size = 0; size + 20 < whole.size(); size += 7) {
    CHECK_THAT(tensor_refusal(folder.write(name, whole.substr(0, size))), ContainsSubstring(name));
  }
}

TEST_CASE("an input's description changes with its values, so that such runs don't compare", "[inputs]") {
  const test::Scratch folder;
  const auto describe = [&](std::string_view content) {
    return read_tensor_input({.input = {"x=" + folder.write("x.csv", content).string()}}).text;
  };
  CHECK(describe("1,2") != describe("1,3"));
  CHECK(describe("1,2") == describe("a;b\n1;2"));
}

}  // namespace
}  // namespace wisdom::inputs
