# llama.cpp, and the writer of the GGUF files that the checks measure.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - llama.cpp=9222=cpu_*
  - pip
  - pip:
      - gguf==0.19.0
