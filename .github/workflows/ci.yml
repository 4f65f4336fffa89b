name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # LeakSanitizer traces its own threads, and TSan turns address randomisation off.
      options: --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      # Without git, the checkout would be an archive, and the lint lists files with git.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
