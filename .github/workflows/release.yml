name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was built on. 2.28 is the oldest on which the actions' Node runs.
          - { runner: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      CARGO_PROFILE_RELEASE_STRIP: "true"
      NAME: weldscope-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - name: Install Rust in the container
        if: matrix.container
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup update stable --no-self-update
      - run: cargo install --locked --path crates/cli --root installed
      - run: installed/bin/weldscope demo --scene sound --check
      - name: Pack
        run: |
          mkdir "$NAME" packed
          cp installed/bin/* README.md CHANGELOG.md LICENSE-* models/LICENSE-training-data "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "packed/$NAME.zip" "$NAME"; else tar czf "packed/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: packed

  page:
    runs-on: ubuntu-latest
    env:
      NAME: weldscope-${{ github.ref_name }}-page
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      - run: cargo package --locked --workspace --exclude weldscope-fuzz --exclude weldscope-web --exclude weldscope-xtask
      - run: cargo xtask web --out "$NAME"
      - run: cp LICENSE-* models/LICENSE-training-data "$NAME" && mkdir packed && zip -r "packed/$NAME.zip" "$NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: page
          path: packed

  publish:
    needs: [binary, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum weldscope-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes weldscope-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
