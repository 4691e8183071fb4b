version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB,*testing.B"}]
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    staticcheck:
      # Errors that users read are whole sentences (ST1005).
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]

    # The arrows of ARCHITECTURE.md. Tests may cross them, to run against a real broker.
    depguard:
      rules:
        one-json-library: # tests read with the standard one, as a client of another make would
          files: ["!**/internal/testkit/**", "!$test"]
          deny:
            - {pkg: encoding/json, desc: "use github.com/go-json-experiment/json, and its v1 package for a format that was released"}
        protocol:
          files: ["**/internal/protocol/**", "!$test"]
          deny:
            - {pkg: sverka/, desc: protocol imports nothing of ours}
        agent:
          files: ["**/internal/{agent,client,config,connector,daycheck,display,pairing,row,rules,tabular}/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker, desc: the agent reaches the broker only over HTTP}
            - {pkg: sverka/internal/server, desc: the agent reaches the broker only over HTTP}
            - {pkg: sverka/web, desc: the agent reaches the broker only over HTTP}
        agent-steps:
          files: ["**/internal/agent/*/**", "!$test"]
          deny:
            - {pkg: sverka/internal/agent$, desc: a step does not know what comes after it}
        agent-reading:
          files: ["**/internal/agent/{side,body,digest,audit,session}/**", "!$test"]
          deny:
            - {pkg: sverka/internal/agent/plan, desc: an audit knows nothing of repairs}
            - {pkg: sverka/internal/agent/send, desc: an audit knows nothing of repairs}
            - {pkg: sverka/internal/agent/write, desc: an audit knows nothing of repairs}
        agent-plan:
          files: ["**/internal/agent/plan/**", "!$test"]
          deny:
            - {pkg: sverka/internal/agent/send, desc: a plan does not know its sinks}
            - {pkg: sverka/internal/agent/write, desc: a plan does not know its sinks}
            - {pkg: sverka/internal/agent/session, desc: only Run and Serve talk to the other half}
        below-agent:
          files: ["**/internal/{client,config,connector,daycheck,pairing,row,rules,tabular}/**", "!$test"]
          deny:
            - {pkg: sverka/internal/agent, desc: the agent uses these; they do not use it}
        layers:
          files: ["**/internal/broker/*/**", "!**/internal/broker/api/**", "!$test"]
          deny:
            - {pkg: github.com/labstack/echo, desc: a layer knows nothing of HTTP}
            - {pkg: github.com/a-h/templ, desc: a layer knows nothing of pages}
            - {pkg: sverka/internal/broker/api, desc: a layer knows nothing of HTTP}
            - {pkg: sverka/web, desc: a layer knows nothing of pages}
        not-reconcile:
          files: ["**/internal/broker/*/**", "!**/internal/broker/api/**", "!**/internal/broker/reconcile/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/reconcile, desc: layers share only the ledger}
        not-replication:
          files: ["**/internal/broker/*/**", "!**/internal/broker/api/**", "!**/internal/broker/replication/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/replication, desc: layers share only the ledger}
        not-completeness:
          files: ["**/internal/broker/*/**", "!**/internal/broker/api/**", "!**/internal/broker/completeness/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/completeness, desc: layers share only the ledger}
        reconcile-rules:
          files: ["**/internal/broker/reconcile/{compare,round,discrepancy}/**", "!$test"]
          deny:
            - {pkg: context, desc: rules are pure; the service loads and saves}
            - {pkg: github.com/jackc/pgx, desc: rules are pure; the service loads and saves}
            - {pkg: sverka/internal/broker/reconcile/internal, desc: rules are pure; the service loads and saves}
            - {pkg: sverka/internal/broker/reconcile/store, desc: rules are pure; the service loads and saves}
            - {pkg: sverka/internal/broker/database, desc: rules are pure; the service loads and saves}
            - {pkg: sverka/internal/broker/links, desc: rules are pure; the service loads and saves}
        reconcile-compare:
          files: ["**/internal/broker/reconcile/compare/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker, desc: compare knows only the protocol}
        reconcile-round:
          files: ["**/internal/broker/reconcile/round/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/reconcile/discrepancy, desc: a round and the discrepancies share only compare.Finding}
        reconcile-discrepancy:
          files: ["**/internal/broker/reconcile/discrepancy/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/reconcile/round, desc: a round and the discrepancies share only compare.Finding}
        reconcile-service:
          files: ["**/internal/broker/reconcile/*.go", "!$test"]
          deny:
            - {pkg: sverka/internal/broker/reconcile/internal, desc: only store runs SQL}
        broker:
          files: ["**/internal/broker/**", "**/web/**", "!$test"]
          deny:
            - {pkg: sverka/internal/agent, desc: the broker touches no database or file of its users}
            - {pkg: sverka/internal/connector, desc: the broker touches no database or file of its users}
            - {pkg: sverka/internal/daycheck, desc: the broker touches no database or file of its users}
            - {pkg: sverka/internal/tabular, desc: the broker touches no database or file of its users}
            - {pkg: sverka/internal/client, desc: the broker calls nobody}
        report:
          files: ["**/web/report/**", "!$test"]
          deny:
            - {pkg: sverka/internal/broker, desc: a report takes only the record of a run}
        handlers:
          files: ["**/internal/broker/api/**", "**/web/**", "!$test"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: handlers hold no SQL; call a layer}
            - {pkg: database/sql, desc: handlers hold no SQL; call a layer}
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sverka/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
