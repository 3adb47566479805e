# Copy this to .github/workflows/replays.yml, and set the two variables below.
name: Replays

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Your game's binary that calls `lockjoint_replay::run_game`.
  REPLAY_BIN: replays
  # The folder of golden replays.
  REPLAY_DIR: tests/replays

defaults:
  run:
    shell: bash

jobs:
  verify:
    name: ${{ matrix.os }}, shard ${{ matrix.shard }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      # Whether one platform fails or all of them is the first clue.
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          persist-credentials: false

      - name: Install Rust
        id: rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
          # This is the compiler that will build, even if a rust-toolchain.toml picks another.
          compiler=$(rustc -vV | git hash-object --stdin)
          echo "compiler=$compiler" >> "$GITHUB_OUTPUT"

      - uses: actions/cache@v6
        with:
          path: |
            ~/.cargo/registry
            ~/.cargo/git
            target
          key: replays-${{ runner.os }}-${{ runner.arch }}-${{ steps.rust.outputs.compiler }}-${{ hashFiles('**/Cargo.lock') }}

      # Failures become annotations on the run and on the replays' files, and are listed in the job's summary.
      - name: Verify
        env:
          SHARD: ${{ matrix.shard }}
        run: cargo run --release --locked --bin "$REPLAY_BIN" -- verify "$REPLAY_DIR" --shard "$SHARD" --junit junit.xml

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: junit-${{ matrix.os }}-${{ strategy.job-index }}
          path: junit.xml
          if-no-files-found: ignore
