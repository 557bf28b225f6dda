#include "wisdom/record/credentials.hpp"

#include <catch2/catch_test_macros.hpp>

using wisdom::record::without_secrets_in_command;

TEST_CASE("a secret is known by the name before it, however it is quoted", "[record]") {
  for (const auto& [command, shown] : std::vector<std::pair<std::string, std::string>>{
           {"app --api-key abc --port 1", "app --api-key [token] --port 1"},
           {"app --hf_token=abc", "app --hf_token=[token]"},
           {"app -password   'a b' -v", "app -password   '[token]' -v"},
           {R"(app --clientSecret="a'b")", R"(app --clientSecret="[token]")"},
           {R"(sh -c "PGPASSWORD=a\ b app --key c")", R"(sh -c "PGPASSWORD=[token] app --key [token]")"},
           {"http://me:p@ss/w@host/x?a=1&api_key=abc&b=2", "http://me:[token]@host/x?a=1&api_key=[token]&b=2"},
           {"DB_PASS=a MYSQL_PWD=b app --passphrase c", "DB_PASS=[token] MYSQL_PWD=[token] app --passphrase [token]"},
           {"https://abc@host", "https://[token]@host"}}) {
    CHECK(without_secrets_in_command(command) == shown);
  }
}

TEST_CASE("what only resembles a secret's name keeps its value", "[record]") {
  for (const std::string command :
       {"app --max-tokens 5 --tokenizer t --ssl-key-file k.pem --max-token 3 --eos-token-id 2", "app --api-key $MY_KEY",
        "TOKENIZERS_PARALLELISM=false app --use-key --port 1", "http://host/a@b", "the key is here",
        "PWD=/here app --first-pass 2"}) {
    CHECK(without_secrets_in_command(command) == command);
  }
}
