version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # A lax rule denies a prefix, but for the longer ones that it allows. A final $ leaves out the packages below.
    depguard:
      rules:
        leaves:
          files: ["**/geom/*.go", "**/quadtree/*.go"]
          list-mode: strict
          allow: [$gostd, github.com/quon/quon/geom, github.com/quon/quon/quadtree]
        wire:
          files: ["**/node/wire/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "wire is the lowest layer of node"}]
          allow: [github.com/quon/quon/geom]
        overlay:
          files: ["**/node/overlay/*.go", "!$test"]
          list-mode: strict
          allow:
            - bytes
            - cmp
            - errors
            - fmt
            - iter
            - maps
            - math
            - slices
            - strings
            - time
            - github.com/quon/quon/geom
            - github.com/quon/quon/quadtree
            - github.com/quon/quon/node/wire
        transport:
          files: ["**/node/transport/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "transport carries messages, and knows nothing of the protocol"}]
          allow:
            - github.com/quon/quon/node/transport/
            - github.com/quon/quon/node/wire
        library:
          files: ["**/node/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "the API and the metrics build on node"}]
          allow:
            - github.com/quon/quon/geom
            - github.com/quon/quon/node/overlay
            - github.com/quon/quon/node/transport
            - github.com/quon/quon/node/wire
        node:
          files: ["**/node/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "node knows nothing of workload or internal"}]
          allow:
            - github.com/quon/quon/geom
            - github.com/quon/quon/node
            - github.com/quon/quon/quadtree
        standalone:
          files: ["**/node/api/guard/*.go", "**/workload/table/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "guard and table import nothing of the project"}]
        models:
          files: ["**/workload/{churn,mobility,quality,traffic}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "the models know neither each other nor the player"}]
          allow:
            - github.com/quon/quon/geom
            - github.com/quon/quon/workload/table
        traffic-tools:
          files: ["**/workload/traffic/*/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "the tools need only profiles and tables"}]
          allow:
            - github.com/quon/quon/workload/table
            - github.com/quon/quon/workload/traffic
        workload:
          files: ["**/workload/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "a player acts through its Avatar, on any engine"}]
          allow:
            - github.com/quon/quon/geom
            - github.com/quon/quon/node/overlay
            - github.com/quon/quon/node/wire
            - github.com/quon/quon/workload/
        parts:
          files: ["**/internal/{bot,doctor,netem,result,scenario,sharedheap,truth}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/internal/, desc: "the parts know nothing of who shows or runs them"}]
          allow:
            - github.com/quon/quon/internal/netem
            - github.com/quon/quon/internal/result
        views:
          files: ["**/internal/{monitor,report,web}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/internal/, desc: "the views show results, and run nothing"}]
          allow:
            - github.com/quon/quon/internal/result
            - github.com/quon/quon/internal/scenario
            - github.com/quon/quon/internal/truth
            - github.com/quon/quon/internal/web
        runners:
          files: ["**/internal/{daemon,experiment,observer,sim,swarm}/*.go", "!$test"]
          deny:
            - {pkg: github.com/quon/quon/internal/daemon, desc: only a command chooses what runs}
            - {pkg: github.com/quon/quon/internal/observer, desc: only a command chooses what runs}
            - {pkg: github.com/quon/quon/internal/sim, desc: only a command chooses what runs}
            - {pkg: github.com/quon/quon/internal/swarm, desc: only a command chooses what runs}
        live:
          files: ["**/internal/{daemon,observer}/*.go", "!$test"]
          deny:
            - {pkg: github.com/quon/quon/internal/experiment, desc: the nolab build leaves it out}
            - {pkg: github.com/quon/quon/internal/report, desc: the nolab build leaves it out}
        sim:
          files: ["**/internal/sim/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/node, desc: "the simulator has no sockets"}]
          allow:
            - github.com/quon/quon/node/overlay
            - github.com/quon/quon/node/wire
        examples:
          files: ["**/examples/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/quon/quon/, desc: "an example uses only the library"}]
          allow: [github.com/quon/quon/node$]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
