# Builds every package, tries each on its platforms, and keeps them as artifacts. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    name: Build for ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # A platform is Node's process.platform and process.arch. The containers give glibc 2.28,
        # which is also the oldest that Node 20 runs on.
        include:
          - platform: linux-x64
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            library: libholdbook_node.so
          - platform: linux-arm64
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            library: libholdbook_node.so
          - platform: darwin-x64
            runner: macos-15-intel
            library: libholdbook_node.dylib
          - platform: darwin-arm64
            runner: macos-15
            library: libholdbook_node.dylib
          - platform: win32-x64
            runner: windows-2025
            library: holdbook_node.dll
            # Node does not bring the Visual C++ runtime with it.
            rustflags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - run: pipx run maturin build --release --locked --out dist
      - run: |
          cargo build --release --locked -p holdbook-node
          cp target/release/${{ matrix.library }} holdbook.${{ matrix.platform }}.node
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.platform }}
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: holdbook.*.node
          if-no-files-found: error

  portable:
    name: Pack the npm tarballs, the source archive and the crates
    needs: native
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: wasm32-unknown-unknown
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          merge-multiple: true
          path: bindings-node/dist
      - name: Pack, keeping the Linux addon that was built for the older glibc
        run: >-
          make --old-file=bindings-node/dist/holdbook.linux-x64.node
          dist-node dist-wasm dist-sdist dist-crates
      - run: .venv/bin/pytest tests/e2e/install/test_packages.py -k "archive or wasm or crates"
      - uses: actions/upload-artifact@v4
        with:
          name: portable
          path: dist
          if-no-files-found: error

  install:
    name: Install on ${{ matrix.platform }}
    needs: portable
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: wheel-${{ matrix.platform }}
          path: dist
      - uses: actions/download-artifact@v5
        with:
          name: portable
          path: dist
      - run: python -m pip install --upgrade pip pytest
      - run: npm install --no-save better-sqlite3@12
      - run: python -m pytest tests/e2e/install/test_packages.py -k "wheel or node"
