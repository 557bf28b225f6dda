// Parsed once for clang-tidy, which would otherwise spend two thirds of its time on these in every file.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#ifdef FOR_TESTS
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#endif

#ifdef FOR_LIBTORCH
#include <ATen/core/Tensor.h>
#endif
