version: "2"

run:
  build-tags: [citus, languages, stripemock]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        engine:
          files: ["**/db/idempotency/*.go", "!$test"]
          deny:
            - { pkg: github.com/labstack, desc: the engine knows no web framework }
            - { pkg: github.com/sekali/sekali/db/paydb, desc: the engine knows no payments }
        public:
          files: ["**/db/**", "!$test", "!**/idemtest/**"]
          deny:
            - { pkg: github.com/sekali/sekali/internal, desc: imports flow down to db }
    errcheck:
      exclude-functions: [crypto/rand.Read]
    gosec:
      excludes:
        - G204 # The programs, files and URLs that these flag are named by the operator.
        - G304
        - G702
        - G703
        - G704
    misspell:
      ignore-rules: [cancelled, cancelling]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/sekali/sekali/internal/testkit/apitest
        - github.com/sekali/sekali/internal/testkit/pgtest
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [gosec, noctx] }
      - { path: internal/tools/, linters: [gosec], text: G404 } # seeded on purpose
      - { path: _test\.go, linters: [revive], text: dot-imports }

formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sekali/sekali, example.com/premiums]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
