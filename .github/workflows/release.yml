name: Release

# Pushing a tag such as v0.1.0 drafts a release with the programs and the VS Code extension.
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  programs:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: covaudit-${{ github.ref_name }}-${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - run: cargo build --locked --release -p cargo-covaudit -p covaudit-lsp
      - name: Check the version, and audit the example
        run: |
          [[ $(target/release/cargo-covaudit covaudit --version) == *" ${GITHUB_REF_NAME#v}" ]]
          target/release/cargo-covaudit covaudit --manifest-path examples/interp/Cargo.toml --fail-under 44
      - name: Pack
        run: |
          mkdir "$NAME"
          cp target/release/{cargo-covaudit,covaudit-lsp}"$SUFFIX" README.md LICENSE-* "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ env.NAME }}.tar.gz

  extension:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - working-directory: editors/vscode
        run: |
          [[ v$(node -p 'require("./package.json").version') == "$GITHUB_REF_NAME" ]]
          npm ci --ignore-scripts
          npm run check
          npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: editors/vscode/covaudit.vsix

  draft:
    needs: [programs, extension]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: assets
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd assets && sha256sum -- *.tar.gz *.vsix >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { keep = $2 == version; next } keep' CHANGELOG.md >notes.md
          test -s notes.md
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.md assets/*
