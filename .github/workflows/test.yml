# This workflow has been checked with actionlint, and has not run yet.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  SLICER_DOWNLOAD: https://download.slicer.org/download?stability=release&version=5.12

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  slicer:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[all]" pytest

      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libglu1-mesa libpulse-mainloop-glib0 libnss3 libasound2t64 libqt5gui5t64
          mkdir "$RUNNER_TEMP/slicer"
          curl -fsSL "$SLICER_DOWNLOAD&os=linux" | tar xz --strip-components=1 -C "$RUNNER_TEMP/slicer"
          Xvfb :99 -screen 0 1600x1000x24 &
          printf 'DISPLAY=:99\nSLICER_EXECUTABLE=%s\n' "$RUNNER_TEMP/slicer/Slicer" >> "$GITHUB_ENV"
      - if: runner.os == 'macOS'
        run: |
          softwareupdate --install-rosetta --agree-to-license
          curl -fsSL -o "$RUNNER_TEMP/slicer.dmg" "$SLICER_DOWNLOAD&os=macosx"
          echo Y | hdiutil attach "$RUNNER_TEMP/slicer.dmg" -mountpoint "$RUNNER_TEMP/image" > /dev/null
          cp -R "$RUNNER_TEMP/image/Slicer.app" "$RUNNER_TEMP"
          echo "SLICER_EXECUTABLE=$RUNNER_TEMP/Slicer.app/Contents/MacOS/Slicer" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v2 # the runner has no OpenGL
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Invoke-WebRequest "$env:SLICER_DOWNLOAD&os=win" -OutFile "$env:RUNNER_TEMP\slicer.exe"
          Start-Process "$env:RUNNER_TEMP\slicer.exe" -ArgumentList "/S", "/D=$env:RUNNER_TEMP\slicer" -Wait
          "SLICER_EXECUTABLE=$env:RUNNER_TEMP\slicer\Slicer.exe" >> $env:GITHUB_ENV

      - run: python -m pytest Testing/test_desktop.py
