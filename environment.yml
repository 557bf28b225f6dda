# Everything that builds and runs wisdom-bench, except libxlsxwriter, which conda-forge lacks.
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2.0.0
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libtorch=2.14.1=cpu_mkl*
  - libprotobuf=7.35
  - benchmark=1.9.5
  - catch2=3.16
  - cli11=2.7
  - cpp-httplib=0.43
  - fmt=12.1
  - inja=3.5
  - libcurl=8.23
  - libjpeg-turbo=3.2
  - libpng=1.6
  - libutf8proc=2.11
  - nlohmann_json=3.12
  - onnxruntime-cpp=1.24.2=*cpu
  - openssl=3.6
  - pcre2=10.47
  - simdjson=4.6
  - zlib=1.3
