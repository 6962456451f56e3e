# Tests every change, and publishes main on the branch gh-pages.
# It is a branch, not a Pages artifact, because Colab opens notebooks only from a repository.
name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - run: make test
      - run: make book
      - run: make test-site
        env:
          CHROMIUM: google-chrome
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: _build/html
      - name: Push the site to gh-pages
        run: pipx run ghp-import==2.1.0 --no-jekyll --no-history --force --push _build/html
