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
      - run: .ci/run
        env:
          # The runner comes with conda, which installs Gazebo as well as micromamba does.
          MICROMAMBA: conda
