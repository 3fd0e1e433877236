name: qvm
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # The address of qvmkit's repository: set this variable in the repository's settings.
      QVMKIT_URL: ${{ vars.QVMKIT_URL }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/qvm
          key: qvm-@VERSION@
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "${QVMKIT_URL:?is not set}" qvmkit
      - run: qvm test --out dist
      - run: qvm build --out dist --check --html dist/check.html --pk3
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: mod
          path: dist
