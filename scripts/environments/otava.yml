# Apache Otava, beside which scripts/benchmarks/history.py measures `history`.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pip
  - pip:
      - apache-otava==0.8.0
