#include "wisdom/analysis/case_names.hpp"

#include <catch2/catch_test_macros.hpp>

namespace {

using Ids = std::vector<std::string>;

Ids named(Ids ids) {
  const wisdom::analysis::CaseNames names(ids);
  for (auto& id : ids) id = names(id);
  return ids;
}

}  // namespace

TEST_CASE("a case is named by what sets it apart", "[analysis]") {
  CHECK(named({"m backend=libtorch precision=fp32 text=#1 threads=1",
               "m backend=onnxruntime onnx=other/graph precision=int8 text=#1 threads=2"}) ==
        Ids{"native fp32, 1 thread", "onnxruntime int8, 2 threads"});
  CHECK(named({"a length=16 task=embedding", "a length=64 task=embedding", "b"}) ==
        Ids{"a, 16 tokens", "a, 64 tokens", "b"});
  CHECK(named({"m", "m chat=true"}) == Ids{"defaults", "chat"});
  CHECK(named({"m backend=openvino text=#1"}) == Ids{"m, openvino"});
  CHECK(named({"my own id", "another"}) == Ids{"my own id", "another"});
}

TEST_CASE("no two cases get one name, and a long value keeps the part that differs", "[analysis]") {
  CHECK(named({"m backend=onnxruntime onnx=one", "m backend=onnxruntime onnx=other"}) == Ids{"onnx one", "onnx other"});
  CHECK(named({"m python=/opt/environments/of/the/team/old/bin/python",
               "m python=/opt/environments/of/the/team/new/bin/python"}) ==
        Ids{"python …old/bin/python", "python …new/bin/python"});
  CHECK(named({"m device=x", "m precision=x"}) == Ids{"m device=x", "m precision=x"});
}
