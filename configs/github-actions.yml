# Fails a pull request that makes a model slower. To use it:
#   1. Copy it to .github/workflows/wisdom-bench.yml.
#   2. Under Settings > Secrets and variables > Actions, set the variable WISDOM_BENCH_REPOSITORY to the owner/name of
#      a public repository that holds wisdom-bench, and WISDOM_BENCH_REF to the commit or tag to build.
#   3. Set MODEL below.
name: wisdom-bench

on: pull_request

permissions:
  contents: read

concurrency:
  group: wisdom-bench-${{ github.ref }}
  cancel-in-progress: true

env:
  MODEL: model # The model's folder in your repository.

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Check the variables
        if: vars.WISDOM_BENCH_REPOSITORY == ''
        run: |
          echo "::error::Set the repository variable WISDOM_BENCH_REPOSITORY: see the top of this workflow."
          exit 2

      # The merge commit, and the base that it was made from, so that the two differ by this pull request alone.
      - name: Check out the head
        uses: actions/checkout@v5
        with:
          path: head
          fetch-depth: 2
          lfs: true
          persist-credentials: false
      - name: Find the base
        id: base
        run: echo "commit=$(git -C head rev-parse HEAD^1)" >>"$GITHUB_OUTPUT"
      - name: Check out the base
        uses: actions/checkout@v5
        with:
          ref: ${{ steps.base.outputs.commit }}
          path: base
          lfs: true
          persist-credentials: false

      - name: Check out wisdom-bench
        id: tool
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.WISDOM_BENCH_REPOSITORY }}
          ref: ${{ vars.WISDOM_BENCH_REF }}
          path: wisdom-bench
          persist-credentials: false
      - name: Restore its environment and compiler cache
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: &cached |
            ~/.cache/wisdom-bench/envs
            ~/.cache/wisdom-bench/ccache
          key: wisdom-bench-${{ hashFiles('wisdom-bench/environment.yml') }}-${{ steps.tool.outputs.commit }}
          restore-keys: wisdom-bench-${{ hashFiles('wisdom-bench/environment.yml') }}-
      - name: Build it
        run: wisdom-bench/scripts/run --version
      # Before the gate, so that a regression doesn't cost the cache.
      - name: Save them
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Measure both sides
        run: wisdom-bench/scripts/run ab --model "base/$MODEL" --vs "model=head/$MODEL" --out gate

      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('gate/comparison.md') != '' }}
        run: cat gate/comparison.md >>"$GITHUB_STEP_SUMMARY"
      - name: Keep the report and both records
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: wisdom-bench
          path: gate
          if-no-files-found: ignore
