version: "2"

run:
  timeout: 30m
  build-tags: [senders]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exptostd
    - gocritic
    - godot
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets:
      - std-error-handling

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,*testing.B,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
          arguments: [disableChecksOnConstants, disableChecksOnMethods, disableStutteringCheck]
        - name: file-length-limit
          arguments:
            - max: 400
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
          arguments: [[], [], [{ skipPackageNameChecks: true }]]

    # The layout: imports point down. A file is held to every rule that names it.
    depguard:
      rules:
        gorm:
          files: ["$all", "!**/internal/store/**", "!**/migrations/**"]
          deny:
            - { pkg: gorm.io, desc: only internal/store and migrations use gorm }
        embedded:
          files: ["$all", "!**/internal/cli/**", "!**/internal/embedded/**", "!**/e2e/**", "!**/bench/**"]
          deny:
            - { pkg: sluice/internal/embedded, desc: it links the whole Temporal server }
        temporal-server:
          files: ["$all", "!**/internal/embedded/**"]
          deny:
            - { pkg: go.temporal.io/server, desc: only internal/embedded knows the Temporal server }
            - { pkg: github.com/temporalio/ui-server, desc: only internal/embedded knows the Temporal UI }
        test-support:
          files: ["$all", "!$test", "!**/e2e/**", "!**/bench/**", "!**/chaos/**", "!**/internal/*test/**"]
          deny:
            - { pkg: sluice/internal/testdb, desc: it is for tests }
        http:
          files: ["${base-path}/api/**", "**/internal/dashboard/**", "!$test"]
          deny:
            - { pkg: sluice/internal/cli, desc: imports point down }
            - { pkg: sluice/internal/server, desc: imports point down }
            - { pkg: go.temporal.io, desc: HTTP packages reach Temporal through a use case }
        api:
          files: ["${base-path}/api/**", "!$test"]
          deny:
            - { pkg: sluice/internal/dashboard, desc: the API and the dashboard are siblings }
        dashboard:
          files: ["**/internal/dashboard/**", "!$test"]
          deny:
            - { pkg: sluice/api, desc: the API and the dashboard are siblings }
        use-cases:
          files: ["**/internal/{receive,manage}/**", "!$test"]
          deny:
            - { pkg: sluice/internal/cli, desc: imports point down }
            - { pkg: sluice/internal/server, desc: imports point down }
            - { pkg: sluice/api, desc: imports point down }
            - { pkg: sluice/internal/dashboard, desc: imports point down }
            - { pkg: github.com/gin-gonic/gin, desc: use cases know no router }
        workers:
          files: ["${base-path}/{worker,workflows,activities}/**", "**/internal/{dispatch,runs}/**", "!$test"]
          deny:
            - { pkg: sluice/internal/cli, desc: imports point down }
            - { pkg: sluice/internal/server, desc: imports point down }
            - { pkg: sluice/api, desc: imports point down }
            - { pkg: sluice/internal/dashboard, desc: imports point down }
            - { pkg: sluice/internal/receive, desc: imports point down }
            - { pkg: sluice/internal/manage, desc: imports point down }
        state:
          files: ["**/internal/{ledger,catalog,tally,metrics}/**", "!$test"]
          list-mode: lax
          allow:
            - sluice/internal/catalog
            - sluice/internal/egress
            - sluice/internal/event
            - sluice/internal/ledger
            - sluice/internal/metrics
            - sluice/internal/placeholder
            - sluice/internal/presets
            - sluice/internal/rules
            - sluice/internal/secret
            - sluice/internal/store
            - sluice/internal/tally
            - sluice/models
            - sluice/signature
          deny:
            - { pkg: sluice/, desc: imports point down }
            - { pkg: go.temporal.io, desc: the ledger and its neighbours know no Temporal }
        storage:
          files: ["**/internal/store/**", "${base-path}/migrations/**", "!$test"]
          deny:
            - { pkg: sluice/internal/ledger, desc: imports point down }
            - { pkg: sluice/internal/catalog, desc: imports point down }
            - { pkg: sluice/internal/tally, desc: imports point down }
            - { pkg: sluice/internal/metrics, desc: imports point down }
            - { pkg: go.temporal.io, desc: the store knows no Temporal }
        pure:
          files:
            - "${base-path}/{signature,models}/**"
            - "**/internal/{rules,event,placeholder,presets,egress,secret}/**"
            - "!$test"
          list-mode: lax
          allow:
            - database/sql/driver
            - sluice/internal/egress
            - sluice/internal/event
            - sluice/internal/placeholder
            - sluice/internal/presets
            - sluice/internal/secret
            - sluice/models
            - sluice/signature
          deny:
            - { pkg: sluice/, desc: rules and leaves import only leaves }
            - { pkg: database/sql, desc: rules and leaves touch no database }
            - { pkg: go.temporal.io, desc: rules and leaves know no Temporal }
            - { pkg: github.com/gin-gonic/gin, desc: rules and leaves know no router }

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    gofumpt:
      # Or it takes a module path without a dot for the standard library.
      module-path: sluice
    goimports:
      local-prefixes: [sluice]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
