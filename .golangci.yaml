version: "2"

run:
  build-tags: [mutants]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - lll
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A test's tables and manifests read better with a case on a line.
      - linters: [lll]
        path: _test\.go
      # These markers generate the CRD, and cannot be wrapped.
      - linters: [lll]
        source: '// \+kubebuilder:'

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/servicescale/kubectl-servicescale

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
