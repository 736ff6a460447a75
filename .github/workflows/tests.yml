name: Tests

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  dev:
    name: ${{ matrix.job }} ${{ matrix.variant }} (${{ matrix.os }}, ${{ matrix.python }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { job: test, os: ubuntu-latest, python: "3.11" }
          - { job: test, os: ubuntu-24.04-arm, python: "3.14" }
          - { job: test, os: macos-latest, python: "3.13" }
          - { job: test, os: windows-latest, python: "3.12" }
          - { job: test, os: ubuntu-latest, python: "3.14", variant: clang }
          - { job: test, os: ubuntu-latest, python: "3.13", variant: one-lane }
          - { job: bounds, os: ubuntu-latest, python: "3.11" }
          - { job: sanitize, os: ubuntu-latest, python: "3.11" }
          - { job: lint, os: ubuntu-latest, python: "3.11" }
          - { job: docs, os: ubuntu-latest, python: "3.11" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.variant == 'clang'
        run: echo CC=clang >> "$GITHUB_ENV"
      - if: matrix.variant == 'one-lane'
        run: echo TSDISC_ONE_LANE=1 >> "$GITHUB_ENV"
      - run: python dev.py ${{ matrix.job }}

  oldest:
    name: test with the oldest dependencies
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python dev.py test
        env:
          PIP_CONSTRAINT: .github/oldest.txt
