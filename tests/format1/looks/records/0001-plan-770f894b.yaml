format: 1
kind: "plan"
time: "2027-01-02T11:37:05.687Z"
parents: []
content:
  title: "Interim looks"
  prior_data: "none"
  stopping:
    rule: "group-sequential"
    looks:
    - 300
    - 600
    - 900
    spending: "obrien-fleming"
    sides: 1
  analysis:
    code: []
    data: []
  columns: {}
  families:
  - id: "first"
    criterion: "fwer"
    level: 0.025
    procedure: "graph"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "a"
      weight: 0.5
      passes:
        b: 1.0
    - id: "b"
      weight: 0.5
      passes:
        a: 1.0
      spending: "pocock"
  - id: "second"
    after: "first"
    criterion: "fwer"
    level: 0.025
    procedure: "fallback"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "c"
      weight: 0.5
      spending: "hwang-shih-decani"
      gamma: -2.0
    - id: "d"
      weight: 0.5
  exploratory: []
  notes: {}
lists: {}
code: {}
nonce: "9fe260862e7a0907c9ccf4f5207ad48d"
