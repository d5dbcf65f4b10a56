version: "2"

run:
  tests: true
  build-tags: [slow]
  relative-path-mode: cfg

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - nilerr
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  settings:
    # Imports run down: surface -> app -> store, input, model, system -> core. A name matches as a prefix unless it ends in $.
    depguard:
      rules:
        core:
          list-mode: lax
          files: ["${base-path}/belief/**", "${base-path}/internal/core/**", "!$test"]
          allow: [net/mail, net/netip, net/url, github.com/mindful-harness/mindful-harness/belief, github.com/mindful-harness/mindful-harness/internal/core]
          deny:
            - { pkg: os, desc: core does no I/O }
            - { pkg: net, desc: core does no I/O }
            - { pkg: github.com/mindful-harness/mindful-harness, desc: core imports only core }
        below-app:
          list-mode: lax
          files: ["${base-path}/internal/{store,input,model,system,rhythm}/**"]
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness$, desc: the library sits above app }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/app, desc: these sit below app }
        below-surface:
          list-mode: lax
          files: ["${base-path}/internal/{app,store,input,model,system,rhythm}/**"]
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface, desc: nothing below a surface imports one }
        store:
          list-mode: lax
          files: [$all, "!${base-path}/internal/{app,store}/**"]
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness/internal/store, desc: only app imports store }
        sql:
          list-mode: lax
          files: [$all, "!$test", "!${base-path}/{bench,internal/store}/**"]
          deny:
            - { pkg: database/sql, desc: all SQL lives in store }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: core takes now as an argument
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [forbidigo]
        path-except: ^(belief|internal/core)/
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
