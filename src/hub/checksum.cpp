#include "checksum.hpp"

#include <array>
#include <memory>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"

namespace wisdom::hub {

std::string checksum_of(const fs::path& path, Checksum kind) {
  const auto failure = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::model_files, fmt::format("cannot compute the checksum of {}", path.string()), cause, advice);
  };
  const auto file = open_to_read(path, Fault::model_files);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), kind == Checksum::git_blob ? EVP_sha1() : EVP_sha256()) != 1) {
    throw failure("OpenSSL does not offer the digest", "Check OpenSSL's configuration.");
  }
  if (kind != Checksum::sha256) {
    const auto header = fmt::format("blob {}{}", fs::file_size(path), '\0');
    EVP_DigestUpdate(context.get(), header.data(), header.size());
  }
  std::vector<char> block(1U << 18U);
  while (const auto count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()))) {
    if (count < 0) throw failure(errno_text(), "Check the file and its disk.");
    throw_if_interrupted();
    EVP_DigestUpdate(context.get(), block.data(), static_cast<std::size_t>(count));
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal(context.get(), digest.data(), &size);
  return fmt::format("{:02x}", fmt::join(std::span(digest).first(size), ""));
}

}  // namespace wisdom::hub
