version: 2
project_name: kubectl-servicescale

builds:
  - main: ./cmd/kubectl-servicescale
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X {{ .ModulePath }}/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# hack/krewmanifest reads the version and the platform from these names.
archives:
  - name_template: "{{ .ProjectName }}_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE]

checksum:
  name_template: checksums.txt

# The workflow publishes the draft once krew has installed every archive.
release:
  draft: true
  replace_existing_draft: true
  prerelease: auto
  github:
    owner: servicescale
    name: kubectl-servicescale
