#include "support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include <catch2/catch_test_macros.hpp>

namespace wisdom::test {
namespace {

void assign(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

}  // namespace

Scratch::Scratch() {
  auto name = (fs::temp_directory_path() / "wisdom-test-XXXXXX").string();
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const fs::path& name, std::string_view content) const {
  auto file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

Variable::Variable(std::string name, const std::optional<std::string>& value) : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  assign(name_, value);
}

Variable::~Variable() { assign(name_, before_); }

std::string error_of(Fault fault, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    INFO(error.what());
    CHECK(error.fault() == fault);
    return error.what();
  }
  FAIL("no error was thrown");
  return {};
}

}  // namespace wisdom::test
