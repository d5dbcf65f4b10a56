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
            - github.com/mindful-harness/mindful-harness/internal/adage
            - github.com/mindful-harness/mindful-harness/internal/archive
            - github.com/mindful-harness/mindful-harness/internal/brief
            - github.com/mindful-harness/mindful-harness/internal/budget
            - github.com/mindful-harness/mindful-harness/internal/calendar
            - github.com/mindful-harness/mindful-harness/internal/fault
            - github.com/mindful-harness/mindful-harness/internal/item
            - github.com/mindful-harness/mindful-harness/internal/legacy
            - github.com/mindful-harness/mindful-harness/internal/lock
            - github.com/mindful-harness/mindful-harness/internal/markup
            - github.com/mindful-harness/mindful-harness/internal/mind
            - github.com/mindful-harness/mindful-harness/internal/novelty
            - github.com/mindful-harness/mindful-harness/internal/plain
            - github.com/mindful-harness/mindful-harness/internal/pulse
            - github.com/mindful-harness/mindful-harness/internal/rank
            - github.com/mindful-harness/mindful-harness/internal/reach
            - github.com/mindful-harness/mindful-harness/internal/rhythm
            - github.com/mindful-harness/mindful-harness/internal/secret
            - github.com/mindful-harness/mindful-harness/internal/talk
            - github.com/mindful-harness/mindful-harness/internal/text
            - github.com/mindful-harness/mindful-harness/internal/vector
            - github.com/mindful-harness/mindful-harness/internal/watch
            - github.com/mindful-harness/mindful-harness/internal/when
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
            - { pkg: github.com/mindful-harness/mindful-harness/internal/api, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/daemon, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/gate, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/cli, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/hook, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/mcpserver, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/remote, desc: app and adapters import no surface }
            - { pkg: github.com/mindful-harness/mindful-harness/internal/web, desc: app and adapters import no surface }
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
