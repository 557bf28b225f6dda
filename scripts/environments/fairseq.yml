# fairseq itself, to check the native translations against. It needs an older Python than the other references.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10.*=cpu_mkl*
  - pip
  - pip:
      - sacremoses==0.2.0
      - sentencepiece==0.2.*
      - subword-nmt==0.3.8
