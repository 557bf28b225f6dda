// Compiled once, for every module and test that doesn't include LibTorch. None of ours: an edit would rebuild them all.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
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
