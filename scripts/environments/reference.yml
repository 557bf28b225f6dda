# The Python libraries that write the fixtures and check our answers, on the LibTorch that we link.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu_mkl*
  - hyperfine=1.20
  - jsonschema=4.26
  - lightning=2.6.6
  - openpyxl=3.1.5
  - pytest=9.1
  - scipy=1.18
  - pip
  - pip:
      - cloudpickle==3.1.3
      - dill==0.4.1
      - kiwipiepy==0.24.1
      - onnx==1.23.2
      - onnxruntime==1.24.*
      - onnxscript==0.7.2
      - openvino==2026.4.1
      - pillow==13.0.0
      - sacrebleu==2.6.0
      - sacremoses==0.2.0
      - sentence-transformers==6.3.0
      - sentencepiece==0.2.3
      - subword-nmt==0.3.8
      - transformers==5.27.1
