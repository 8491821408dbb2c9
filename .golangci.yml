version: "2"

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # After a commit it does nothing, and before one there is a better error to return.
        - (*database/sql.Tx).Rollback
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{ max: 500 }]
        - name: use-any
        - name: unconditional-recursion
        - name: waitgroup-by-value
    testifylint:
      # A test may go on after a failed check of an error.
      disable: [require-error]
  exclusions:
    # Close, Flush, Remove and printing, whose errors are mostly of no use.
    presets: [std-error-handling]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hangar-project/hangar]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
