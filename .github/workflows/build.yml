name: Build the apps

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: bash .ci/run
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress -y
      - if: runner.os != 'Linux'
        run: python packaging/start.py build
      - if: runner.os == 'Windows'
        run: .venv/Scripts/python packaging/try_app.py "$PWD/dist/photoanno/photoanno.exe" "$PWD/dist/photoanno/photoanno-cli.exe"
      - if: runner.os == 'macOS'
        run: .venv/bin/python packaging/try_app.py "$PWD/dist/photoanno.app/Contents/MacOS/photoanno"
      - uses: actions/upload-artifact@v4
        with:
          name: photoanno-${{ runner.os }}
          path: dist/photoanno[-_]*
