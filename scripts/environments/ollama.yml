# Apart from llama.cpp, whose copy of ggml it would load in place of its own, and crash.
channels: [conda-forge, nodefaults]
dependencies:
  - ollama=0.24.0=cpu_*
