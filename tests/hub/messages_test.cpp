#include "wisdom/hub/messages.hpp"

#include <catch2/catch_test_macros.hpp>

#include "fixture.hpp"

namespace wisdom::test {

TEST_CASE_METHOD(HubFixture, "a message names a hub model as it was asked for", "[hub][messages]") {
  const auto folder = locate().folder.string();
  CHECK(hub::with_model_names("cannot run " + folder + "\n  '" + folder + "/config.json' sets x") ==
        "cannot run acme/tiny\n  'acme/tiny/config.json' sets x");
  const auto never_named = (scratch / "home/hub/models--acme--other/snapshots" / kCommit).string();
  CHECK(hub::with_model_names(never_named) == never_named);
}

TEST_CASE_METHOD(HubFixture, "a message gives a real path where the user must act on the file", "[hub][messages]") {
  const auto weights = locate().weights->string();
  const auto stored = fs::canonical(repo / "blobs" / kWeightsEtag);
  CHECK(hub::with_model_names("cannot load " + weights + "\n  Download or save it again.") ==
        "cannot load acme/tiny/model.safetensors\n  Download or save it again.\n  To download it again, delete " +
            stored.string());
  fs::remove(stored);
  CHECK(locate().downloaded);
  const auto denied = "cannot read " + weights + "\n  Permission denied";
  CHECK(hub::with_model_names(denied) == denied);
}

}  // namespace wisdom::test
