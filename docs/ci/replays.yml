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
      - uses: actions/checkout@v4
        with:
          lfs: true
          persist-credentials: false

      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cargo/git
            target
          key: replays-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('**/Cargo.lock') }}

      # Each failure becomes an annotation on the run and on the replay's file.
      - name: Verify
        env:
          SHARD: ${{ matrix.shard }}
        run: cargo run --release --locked --bin "$REPLAY_BIN" -- verify "$REPLAY_DIR" --shard "$SHARD" --junit junit.xml

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: junit-${{ matrix.os }}-${{ strategy.job-index }}
          path: junit.xml
          if-no-files-found: ignore
