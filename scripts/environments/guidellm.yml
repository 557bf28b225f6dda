# A peer for the benchmark of servers. Its own torch would bring gigabytes of CUDA.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu_mkl*
  - pip
  - pip:
      - guidellm==0.8.1
