name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    # Naming it turns on pipefail, and a container would get sh.
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the workspace's version
        run: |
          version=$(python3 -c 'import tomllib; print(tomllib.load(open("Cargo.toml", "rb"))["workspace"]["package"]["version"])')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, and Cargo.toml has version $version."
            exit 1
          fi

  build:
    needs: version
    strategy:
      matrix:
        include:
          # A program needs the glibc that it was linked with, and the runners' is too new for Debian 12.
          - { platform: x86_64-linux, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: aarch64-linux, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: aarch64-macos, runner: macos-15, container: "" }
          - { platform: x86_64-macos, runner: macos-15-intel, container: "" }
    name: build ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Trust the checkout, which the container's user does not own
        if: matrix.container != ''
        run: git config --global --add safe.directory "$PWD"
      - name: Install the toolchain of rust-toolchain.toml
        run: rustup toolchain install --no-self-update
      - name: Build the archive
        id: dist
        run: |
          archive=$(cargo xtask dist)
          echo "archive=$archive" >>"$GITHUB_OUTPUT"
      - name: Try the unpacked program
        env:
          ARCHIVE: ${{ steps.dist.outputs.archive }}
          PLATFORM: ${{ matrix.platform }}
        run: |
          version=${GITHUB_REF_NAME#v}
          unpacked=$(mktemp -d)
          tar -xzf "$ARCHIVE" -C "$unpacked"
          tenet=$unpacked/tenet-$version-$PLATFORM/tenet
          test "$("$tenet" --version)" = "tenet $version"
          "$tenet" brief "where is a damaged cache page noticed" | tee "$unpacked/brief"
          grep -q '^crates/graph/' "$unpacked/brief"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: target/dist/*.tar.gz
          if-no-files-found: error
          retention-days: 7

  # Only this job can write, so it runs no code of the project or its dependencies.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish the archives and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          sha256sum tenet-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" tenet-*.tar.gz SHA256SUMS \
            --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
