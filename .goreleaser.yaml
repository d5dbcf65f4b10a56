version: 2
project_name: mindful-harness

before:
  hooks:
    - .ci/completions
    - .ci/licences

builds:
  - main: ./cmd/mindful-harness
    env: [CGO_ENABLED=0, GOEXPERIMENT=simd] # the local models are slow without simd
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X {{ .ModulePath }}/internal/surface/cli.releaseVersion=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - THIRD_PARTY_LICENCES.txt
      - README.md
      - CHANGELOG.md
      - SECURITY.md
      - CONTRIBUTING.md
      - docs/*.md
      - docs/*/*.md
      - docs/images
      - completions

checksum:
  name_template: checksums.txt

release:
  # A person reads the notes and tries an archive before anyone can download it.
  draft: true
  prerelease: auto
