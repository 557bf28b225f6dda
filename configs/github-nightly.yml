# Measures a model each night, keeps the records on a branch, and fails while a slowdown stands. To use it:
#   1. Copy it to .github/workflows/wisdom-bench-nightly.yml.
#   2. Set the variables WISDOM_BENCH_REPOSITORY and WISDOM_BENCH_REF, as github-actions.yml says.
#   3. Set MODEL below, or give the step "Measure" your own flags or a suite.
# To accept a slowdown, delete the records from before it on that branch.
name: wisdom-bench nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: write # For the branch of records.

concurrency: wisdom-bench-nightly

env:
  MODEL: model # The model's folder in your repository.
  RECORDS: wisdom-bench-records
  GIT_AUTHOR_NAME: github-actions[bot]
  GIT_AUTHOR_EMAIL: github-actions[bot]@users.noreply.github.com
  GIT_COMMITTER_NAME: github-actions[bot]
  GIT_COMMITTER_EMAIL: github-actions[bot]@users.noreply.github.com

jobs:
  nightly:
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
      # Before measuring, so that a slowdown doesn't cost the cache.
      - name: Save them
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Check out the model
        uses: actions/checkout@v5
        with:
          path: head
          lfs: true
      - name: Fetch the records
        working-directory: head
        run: |
          if [[ -n $(git ls-remote --heads origin "$RECORDS") ]]; then
            git fetch --depth 1 origin "$RECORDS"
            git worktree add --detach ../records FETCH_HEAD
          else
            git worktree add --detach ../records "$(git commit-tree -m "Begin the records" "$(git mktree </dev/null)")"
          fi

      - name: Measure
        working-directory: head
        run: ../wisdom-bench/scripts/run --model "$MODEL" --out ../tonight

      - name: Keep the record
        if: ${{ !cancelled() && hashFiles('tonight/run.json') != '' }}
        working-directory: records
        run: |
          cp ../tonight/run.json "$(date --utc +%F)-$GITHUB_RUN_NUMBER.json"
          git add .
          git commit --message "Record of $GITHUB_SHA"
          git push origin "HEAD:refs/heads/$RECORDS"

      - name: Look for lasting changes
        run: |
          runs=(records/*.json)
          if ((${#runs[@]} == 1)); then
            echo "This is the first record. A history begins with the next." >>"$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          wisdom-bench/scripts/run report "${runs[@]}" --format html --out trend
          wisdom-bench/scripts/run history "${runs[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Keep the trend's page
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: wisdom-bench-trend
          path: trend
          if-no-files-found: ignore
