name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The ROS 2 wheels of the tests are built for 3.11, and so is PyBullet's.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: |
            pyproject.toml
            test/ros/environment/*.txt
      # The vision models, 1.7 GB.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: models-${{ hashFiles('eafg_core/perception/segmenters/loading.py') }}
      - run: .ci/run
        env:
          # The runner comes with conda, which installs Gazebo as well as micromamba does.
          MICROMAMBA: conda
