name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    container:
      # The tests use Debian 12's Dovecot, Radicale, Chromium and PostgreSQL.
      image: golang:1.27-bookworm
      # Tests check that ended processes are gone, so something has to reap them.
      options: --init --shm-size 1g
    env:
      # The image's Go may be a patch behind what go.mod asks for.
      GOTOOLCHAIN: auto
      GOEXPERIMENT: simd
    steps:
      - name: Install what the actions and scripts unpack with
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 unzip xz-utils
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Trust the checkout, which another user owns
        run: git config --system --add safe.directory '*'
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
