version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        leaves:
          files: ["**/geom/*.go", "**/quadtree/*.go"]
          list-mode: strict
          allow: [$gostd, github.com/quon/quon/geom, github.com/quon/quon/quadtree]
        overlay:
          files: ["**/node/overlay/*.go", "!$test"]
          list-mode: strict
          allow:
            - bytes
            - cmp
            - errors
            - fmt
            - iter
            - math
            - slices
            - strings
            - time
            - github.com/quon/quon/geom
            - github.com/quon/quon/quadtree
            - github.com/quon/quon/node/wire
        node:
          files: ["**/node/**/*.go", "**/node/*.go", "!$test"]
          deny:
            - {pkg: github.com/quon/quon/workload, desc: node knows nothing of workload}
            - {pkg: github.com/quon/quon/internal, desc: "imports point from internal to node"}
        workload:
          files: ["**/workload/**/*.go", "**/workload/*.go", "!$test"]
          deny:
            - {pkg: github.com/quon/quon/internal, desc: "imports point from internal to workload"}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
