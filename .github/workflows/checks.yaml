# Runs .ci/run on each pull request.
name: Checks

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # tests/install and tests/node take programs from Debian 12's mirror. tests/node also needs root, and makes
    # namespaces and mounts of its own, which only a privileged container may do.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init --shm-size=1g
    env:
      # The captures are other projects' data and are not in the repository, so their tests do not run here.
      LABELGRAFT_SAMPLES: ""
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install what .ci/run does not install itself
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends iproute2 jq procps python3-pip python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
