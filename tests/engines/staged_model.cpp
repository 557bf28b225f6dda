#include "staged_model.hpp"

#include <tuple>

#include "wisdom/core/json.hpp"
#include "wisdom/engines/libtorch/load.hpp"

namespace wisdom::libtorch {
namespace {

const fs::path kFixtures = "tests/fixtures/models";

}  // namespace

Json read_expected(const std::string& name) {
  return read_json(kFixtures / "expected" / (name + ".json"), Fault::input);
}

StagedModel::StagedModel(const std::string& fixture) {
  fs::copy(kFixtures / fixture, folder.path(), fs::copy_options::recursive);
  request.paths = {folder.path(), folder.path(), folder.path(), folder / "model.safetensors"};
  request.settings.threads = 1;
}

StagedModel& StagedModel::patch(const std::string& file, const Json& changes) {
  if (changes.is_null()) {
    fs::remove(folder / file);
    return *this;
  }
  auto content = fs::exists(folder / file) ? read_json(folder / file, Fault::input) : Json::object();
  content.merge_patch(changes);
  folder.write(file, content.dump());
  return *this;
}

StagedModel& StagedModel::use_weights(const std::string& file) {
  request.paths.weights = fs::absolute(kFixtures / "checkpoints" / file);
  return *this;
}

StagedModel& StagedModel::use_candidates(std::vector<std::string> candidates) {
  request.settings.candidates = "candidates.txt";
  request.candidates = std::move(candidates);
  return *this;
}

std::unique_ptr<worker::Model> StagedModel::load() const {
  return libtorch::load(request, [](protocol::Stage /*stage*/, const std::function<void()>& work) { work(); });
}

std::string StagedModel::refusal(Fault fault) const {
  return test::error_of(fault, [&] { std::ignore = load(); });
}

std::vector<protocol::Answer> infer(worker::Model& model, const std::vector<std::string>& texts) {
  protocol::Batch batch;
  for (const auto& text : texts) batch.push_back({text});
  return infer_batch(model, batch);
}

std::vector<protocol::Answer> infer_batch(worker::Model& model, const protocol::Batch& batch) {
  model.stage(batch);
  model.tokenize(batch);
  model.forward();
  model.decode();
  return model.answers();
}

}  // namespace wisdom::libtorch
