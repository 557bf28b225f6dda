#include "wisdom/checkpoint/pickle.hpp"

#include "fixture.hpp"

namespace wisdom::checkpoint::pickle {
namespace {

Pickle read_text(const std::string& content) { return read(std::as_bytes(std::span(content)), "test.pkl"); }

std::string error_for(const std::string& content, Fault fault) {
  return test::error_of(fault, [&] { (void)read_text(content); });
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("each protocol gives the values that Python pickled", "[checkpoint]") {
  for (int protocol = 1; protocol <= 5; ++protocol) {
    CAPTURE(protocol);
    const auto content = content_of("values" + std::to_string(protocol) + ".pkl");
    const auto pickle = read_text(content);
    const auto& root = *pickle.root;
    CHECK(pickle.size_bytes == content.size());

    std::vector<std::int64_t> numbers;
    for (const auto* item : root.find("numbers")->items) {
      if (item->kind != Kind::big_integer) numbers.push_back(item->integer);
    }
    CHECK(numbers == std::vector<std::int64_t>{0, 255, 65535, -1, 2147483648, INT64_MIN});
    CHECK(root.find("real")->real == -0.1);
    CHECK(root.find("text")->text == "속담");
    const auto& flags = root.find("flags")->items;
    CHECK((flags.at(0)->kind == Kind::boolean && flags.at(0)->integer == 1 && flags.at(1)->integer == 0));
    CHECK(flags.at(2)->kind == Kind::none);
    CHECK(root.find("absent") == nullptr);

    const auto* config = root.find("config");
    CHECK(config->attribute("layers")->integer == 12);
    CHECK(config->attribute("arch")->text == "roberta");
    CHECK(config->attribute("parent") == config);
  }
}

TEST_CASE("a value that a pickle repeats is shared, not copied", "[checkpoint]") {
  // Each tuple holds the one before it twice: 2^100 leaves, if written out.
  const auto content = "N" + repeated("q\x01h\x01\x86", 100) + ".";
  const auto pickle = read_text(content);
  CHECK(pickle.values.size() == 101);
  CHECK(pickle.root->items.at(0) == pickle.root->items.at(1));
}

TEST_CASE("a long chain of tuples is read and freed without recursion", "[checkpoint]") {
  const auto content = "N" + std::string(300'000, '\x85') + ".";
  CHECK(read_text(content).values.size() == 300'001);
}

TEST_CASE("a pickle over a limit is refused", "[checkpoint]") {
  CHECK_THAT(error_for(std::string(kMaxNesting + 1, '('), Fault::unsupported), ContainsSubstring("levels of nesting"));
  CHECK_THAT(error_for(std::string(kMaxValues + 1, 'N'), Fault::unsupported), ContainsSubstring("2000000 values"));
  CHECK_THAT(error_for("Nr\xff\xff\xff\xff.", Fault::unsupported), ContainsSubstring("2000000 values"));
  CHECK_THAT(error_for(repeated("(1", kMaxInstructions / 2) + "N.", Fault::unsupported),
             ContainsSubstring("instructions"));
}

TEST_CASE("a malformed pickle is refused with its cause", "[checkpoint]") {
  const std::map<std::string, std::string> causes{
      {".", "never made at byte 1"},
      {"N(\x85.", "never made"},
      {"h\x07.", "never stored"},
      {"Nt.", "never opened"},
      {"}(Nu.", "do not fit"},
      {"NNa.", "do not fit"},
      {"NNR.", "without arguments"},
      {"NNb.", "no object"},
      {"\xff", "unknown instruction 0xff"},
      {"cos", "cut off"},
      {"X\xff\xff\xff\xff", "cut off"},
  };
  for (const auto& [content, cause] : causes) {
    CHECK_THAT(error_for(content, Fault::model_files), ContainsSubstring(cause) && ContainsSubstring("test.pkl"));
  }
}

}  // namespace
}  // namespace wisdom::checkpoint::pickle
