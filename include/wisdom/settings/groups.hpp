#pragma once

#include <array>
#include <string_view>

/// The headings under which help and the reference list flags.
namespace wisdom::settings::group {

inline constexpr std::string_view kModel = "The model";
inline constexpr std::string_view kInputs = "Inputs";
inline constexpr std::string_view kBackend = "How the model runs";
inline constexpr std::string_view kCases = "Several cases";
inline constexpr std::string_view kVerdict = "The verdict";
inline constexpr std::string_view kOutput = "Output";
inline constexpr std::string_view kEffort = "Effort and limits";
inline constexpr std::string_view kGeneration = "Generating text";
inline constexpr std::string_view kServer = "Servers and GGUF files";
inline constexpr std::string_view kConditions = "Cold starts and pauses";
inline constexpr std::string_view kSlurm = "On a Slurm cluster";
inline constexpr std::string_view kRareInputs = "Rarely needed: columns, candidates and tensors";
inline constexpr std::string_view kRareBackend = "Rarely needed: a model's parts, and engines";
inline constexpr std::string_view kFairseq = "Rarely needed: fairseq's translation models";

/// The most used first. The one without a name is a command's own.
inline constexpr std::array kInOrder{std::string_view(), kModel,  kInputs,     kBackend,     kCases,
                                     kVerdict,           kOutput, kEffort,     kGeneration,  kServer,
                                     kConditions,        kSlurm,  kRareInputs, kRareBackend, kFairseq};

}  // namespace wisdom::settings::group
