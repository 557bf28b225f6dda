#pragma once

#include <map>

#include "models/family.hpp"

namespace wisdom::libtorch {

using MakeFamily = std::unique_ptr<Family>(const ConfigFile& config);

MakeFamily make_bert, make_distilbert, make_roberta, make_mpnet, make_modernbert;
MakeFamily make_gpt2, make_llama, make_mistral, make_qwen2, make_qwen3;

/// By `model_type`.
inline const std::map<std::string, MakeFamily*> kFamilies{
    {"bert", make_bert},           {"distilbert", make_distilbert}, {"roberta", make_roberta},
    {"xlm-roberta", make_roberta}, {"mpnet", make_mpnet},           {"modernbert", make_modernbert},
    {"gpt2", make_gpt2},           {"llama", make_llama},           {"mistral", make_mistral},
    {"qwen2", make_qwen2},         {"qwen3", make_qwen3},
};

}  // namespace wisdom::libtorch
