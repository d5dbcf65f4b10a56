name: Mindful Harness check
description: Says which of the repository's assumptions a change breaks or touches
inputs:
  base:
    description: The commit that the change started from. Empty tests every rule as it stands.
    default: ${{ github.event.pull_request.base.sha }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/mindful-harness" ./cmd/mindful-harness
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
    - name: Check
      shell: bash
      run: '"$RUNNER_TEMP/mindful-harness" check --format github --base "$BASE"'
      env:
        BASE: ${{ inputs.base }}
