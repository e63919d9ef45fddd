name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {part: quick, hold: ""}
          - {part: slow, hold: ""}
          # Every suite again, on clusters that have the hold.
          - {part: slow, hold: "on"}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kubectl-servicescale
          key: tools-${{ matrix.part }}-${{ runner.os }}-${{ hashFiles('hack/tool', 'test/internal/controlplane/binaries.go') }}
      - run: .ci/run ${{ matrix.part }}
        env:
          HOLD: ${{ matrix.hold }}
