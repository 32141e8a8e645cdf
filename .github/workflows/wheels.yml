name: wheels

# A dependency's release can drop a platform with no change here.
on:
  schedule:
    - cron: "17 5 * * 1"
  pull_request:
    paths: [pyproject.toml, .ci/wheels.py]
  workflow_dispatch:

permissions: {}

jobs:
  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: python -m pip install packaging
      - run: python .ci/wheels.py
