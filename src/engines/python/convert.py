"""Makes one of the folders that `tune` tries: convert.py STEP ORDER.json. See docs/tune.md."""

import sys

if __name__ == "__main__":
    from wisdom_bench_tune.steps import main

    sys.exit(main(*sys.argv[1:]))
