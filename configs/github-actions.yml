# Fails a pull request that makes a model slower, and says why. To use it:
#   1. Copy it to .github/workflows/wisdom-bench.yml.
#   2. Under Settings > Secrets and variables > Actions, set the variable WISDOM_BENCH_REPOSITORY to the owner/name of
#      a public repository that holds wisdom-bench, and WISDOM_BENCH_REF to the commit or tag to build.
#   3. Set MODEL below, or give the step "Measure both sides" your own --script, --worker or --setup.
name: wisdom-bench

# A pull request can restore only its own caches and the default branch's. So a push there builds, and measures nothing.
on: [pull_request, push]

permissions:
  contents: read

concurrency:
  group: wisdom-bench-${{ github.ref }}
  cancel-in-progress: true

env:
  MODEL: model # The model's folder in your repository.

jobs:
  gate:
    if: github.event_name == 'pull_request' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Check the variables
        if: vars.WISDOM_BENCH_REPOSITORY == ''
        run: |
          echo "::error::Set the repository variable WISDOM_BENCH_REPOSITORY: see the top of this workflow."
          exit 2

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

      # The merge commit, and the base that it was made from, so that the two differ by this pull request alone.
      - name: Check out the pull request
        if: github.event_name == 'pull_request'
        uses: actions/checkout@v5
        with:
          path: head
          fetch-depth: 2
          lfs: true
          persist-credentials: false
      - name: Fetch the base's large files
        if: github.event_name == 'pull_request'
        working-directory: head
        env:
          TOKEN: ${{ github.token }}
        run: |
          if git grep --quiet filter=lfs HEAD^1 -- '*.gitattributes'; then
            login=$(printf 'x-access-token:%s' "$TOKEN" | base64 --wrap 0)
            git -c "http.$GITHUB_SERVER_URL/.extraheader=Authorization: Basic $login" lfs fetch origin HEAD^1
          fi

      - name: Measure both sides
        if: github.event_name == 'pull_request'
        working-directory: head
        run: ../wisdom-bench/scripts/run ab --base-ref HEAD^1 --model "$MODEL" --profile --out ../gate

      - name: Show the verdict, its cause and any warning
        if: ${{ !cancelled() && hashFiles('gate/comparison.md') != '' }}
        run: cat gate/comparison.md >>"$GITHUB_STEP_SUMMARY"
      - name: Keep the report and both records
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: wisdom-bench
          path: gate
          if-no-files-found: ignore
