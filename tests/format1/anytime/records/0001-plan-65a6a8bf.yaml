format: 1
kind: "plan"
time: "2027-01-02T11:37:05.864Z"
parents: []
content:
  title: "Anytime stopping"
  prior_data: "none"
  stopping:
    rule: "anytime"
  analysis:
    code: []
    data: []
  columns: {}
  families:
  - id: "first"
    criterion: "fwer"
    level: 0.05
    procedure: "holm"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "a"
    - id: "b"
  - id: "second"
    criterion: "fdr"
    level: 0.05
    procedure: "e-bh"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "c"
    - id: "d"
  exploratory: []
  notes: {}
lists: {}
code: {}
nonce: "e86d98df3d4eea77bad58d74dfdfc53f"
