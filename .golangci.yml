version: "2"

run:
  tests: true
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
    # Imports run one way: surfaces -> app -> adapters -> pure packages.
    # A package name matches as a prefix unless it ends in $.
    depguard:
      rules:
        # A new pure package goes in files, in allow and in path-except below.
        pure:
          list-mode: lax
          files:
            - "${base-path}/belief/**"
            - "${base-path}/internal/{fault,lock,plain,when,item,text,watch,mind,brief,rank,novelty,secret,adage,calendar,archive,legacy,rhythm,budget,pulse,talk,reach,markup,vector}/**"
            - "!$test"
          allow:
            - net/mail # these only parse
            - net/netip
            - net/url
            - github.com/mindful-harness/mindful-harness/belief
            - github.com/mindful-harness/mindful-harness/internal/core/adage
            - github.com/mindful-harness/mindful-harness/internal/core/archive
            - github.com/mindful-harness/mindful-harness/internal/core/brief
            - github.com/mindful-harness/mindful-harness/internal/core/budget
            - github.com/mindful-harness/mindful-harness/internal/core/calendar
            - github.com/mindful-harness/mindful-harness/internal/core/fault
            - github.com/mindful-harness/mindful-harness/internal/core/item
            - github.com/mindful-harness/mindful-harness/internal/core/legacy
            - github.com/mindful-harness/mindful-harness/internal/core/validate
            - github.com/mindful-harness/mindful-harness/internal/surface/markup
            - github.com/mindful-harness/mindful-harness/internal/core/mind
            - github.com/mindful-harness/mindful-harness/internal/core/novelty
            - github.com/mindful-harness/mindful-harness/internal/core/display
            - github.com/mindful-harness/mindful-harness/internal/rhythm/pulse
            - github.com/mindful-harness/mindful-harness/internal/core/rank
            - github.com/mindful-harness/mindful-harness/internal/core/netaddr
            - github.com/mindful-harness/mindful-harness/internal/rhythm
            - github.com/mindful-harness/mindful-harness/internal/core/secret
            - github.com/mindful-harness/mindful-harness/internal/rhythm/dialogue
            - github.com/mindful-harness/mindful-harness/internal/core/text
            - github.com/mindful-harness/mindful-harness/internal/core/vector
            - github.com/mindful-harness/mindful-harness/internal/core/watch
            - github.com/mindful-harness/mindful-harness/internal/core/when
          deny:
            - { pkg: os, desc: pure packages do no I/O }
            - { pkg: net, desc: pure packages do no I/O }
            - { pkg: database/sql, desc: pure packages do no I/O }
            - { pkg: github.com/mindful-harness/mindful-harness, desc: pure packages import only pure packages }
        adapters:
          list-mode: lax
          files:
            - "${base-path}/internal/{format,filewatch,private,store,config,setup,llm,distill,localjudge,modeljudge,hands,suggest,source,credential,notify,autostart,strap,recording,meaning}/**"
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness$, desc: the library sits above app }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/app, desc: adapters sit below app }
        below-surfaces:
          list-mode: lax
          files:
            - "${base-path}/internal/{app,vibe,format,filewatch,private,store,config,setup,llm,distill,localjudge,modeljudge,hands,suggest,source,credential,notify,autostart,strap,recording,meaning}/**"
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/api, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/daemon, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/gate, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/cli, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/hook, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/mcpserver, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/remote, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/surface/web, desc: app and adapters import no surface }
        store:
          list-mode: lax
          files:
            - $all
            - "!${base-path}/internal/{app,store}/**"
          deny:
            - { pkg: github.com/mindful-harness/mindful-harness/internal/store, desc: only app imports store }
        sql:
          list-mode: lax
          files:
            - $all
            - "!$test"
            - "!${base-path}/internal/store/**"
            - "!${base-path}/bench/**"
          deny:
            - { pkg: database/sql, desc: all SQL lives in store }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: pure packages take now as an argument
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [forbidigo]
        path-except: ^(belief|internal/(fault|lock|plain|when|item|text|watch|mind|brief|rank|novelty|secret|adage|calendar|archive|legacy|rhythm|budget|pulse|talk|reach|markup|vector))/
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
