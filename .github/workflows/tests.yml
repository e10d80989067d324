# The library's tests on three systems, with the oldest and the newest Python that it allows.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  library:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install uv==0.14.0
      - run: uv sync --frozen --python ${{ matrix.python }}
      - run: >-
          uv run --no-sync python -m pytest --numprocesses=auto --dist=loadfile clusterlab tests
          --ignore=tests/browser --ignore=tests/install --ignore=tests/site
