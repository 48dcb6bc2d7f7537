name: ROS 2

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  launch:
    name: ${{ matrix.distribution }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { distribution: humble, domain: 41 }
          - { distribution: jazzy, domain: 42 }
          - { distribution: kilted, domain: 43 }
    container:
      image: ros:${{ matrix.distribution }}-ros-base
      # Each of the tests' processes takes a 16 MB segment.
      options: --shm-size 1g
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
      ROS_DOMAIN_ID: ${{ matrix.domain }}
      # Humble has no discovery range.
      ROS_LOCALHOST_ONLY: ${{ matrix.distribution == 'humble' && '1' || '' }}
      # Torch without its gigabytes of CUDA libraries.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4

      - name: Install the system's packages
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends python3-pip python3-pytest python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths . --ignore-src --rosdistro "$ROS_DISTRO" --default-yes

      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: weights-${{ hashFiles('srrt_core/models.py') }}
          restore-keys: weights-

      - name: Build with colcon, as on a robot
        run: |
          # shellcheck source=/dev/null
          . "/opt/ros/$ROS_DISTRO/setup.bash"
          make robot

      - name: Run the launch tests on what was installed
        run: |
          # shellcheck source=/dev/null
          . install/setup.bash
          srrt models fetch
          # Away from the checkout, whose packages would hide the installed ones.
          cd tests/launch
          ../../install/venv/bin/python -m pytest --noconftest --verbose .
