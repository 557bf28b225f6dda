# Apart from the build environment, whose packages would hold clang-tools at version 10.
channels: [conda-forge, nodefaults]
dependencies:
  - actionlint=1.7.12
  - clang=22.1.0
  - clang-tools=22.1.0
  - mypy=2.3
  - ruff=0.16
  - shellcheck=0.11
