version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilnesserr, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # Errors that people read are whole sentences, with the fix.
      checks: [all, -ST1005, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
