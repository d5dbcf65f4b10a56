# Makes a draft release from a tag such as v1.2.0, once the checks pass on it.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  draft:
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the notes list the commits since the last tag
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> 2.11.0"
          args: release --clean --timeout 1h
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install build hatchling
      - run: .ci/release dist
      - run: gh release upload "$GITHUB_REF_NAME" dist/wheels/*.whl
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
