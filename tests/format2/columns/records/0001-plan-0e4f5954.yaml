format: 2
kind: "plan"
time: "2027-01-04T17:55:34.452Z"
parents: []
content:
  title: "The keys that no other stored study uses, with invented values"
  prior_data: "none"
  follows:
    head: "abababababababababababababababababababababababababababababababab"
    data:
    - "cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd"
  stopping:
    rule: "group-sequential"
    looks:
    - 100
    - 200
    spending: "hwang-shih-decani"
    gamma: -4.0
    sides: 2
    futility: "If the committee so advises"
  analysis:
    command: "python fit.py"
    code:
    - "fit.py"
    environment: []
    data:
    - "look.data"
    results: "out.csv"
    seed: 7
  columns:
    id:
    - "outcome"
    - "week"
    p: "chance"
    neg_log10_p: "strength"
    e: "bet"
    log_e: "log bet"
    w: "score"
    estimate: "change"
    lower: "from"
    upper: "to"
    "n": "analysed"
    sheet: "Results"
  families:
  - id: "main"
    criterion: "fwer"
    level: 0.05
    procedure: "holm"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "pain/4"
      claim: "Pain stays under 2"
      test: "t-test"
      direction: "less"
      reference: 2.0
    - id: "pain/8"
  - id: "bets"
    at: 1
    criterion: "fdr"
    level: 0.05
    procedure: "e-bh"
    dependence: "arbitrary"
    dependence_reason: "Nothing is assumed"
    options: {}
    hypotheses:
    - id: "mood/4"
  - id: "scores"
    at: 1
    criterion: "fdr"
    level: 0.5
    procedure: "knockoff-plus"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "x/4"
    - id: "y/4"
  exploratory:
  - "sleep/4"
  notes:
    "Exclusions": "None were made"
lists: {}
code:
  "fit.py": "de81d6113511e8c5514464011d1a22f561ca115b8693b3d52f57f590d819a606.txt"
other_sources: {}
nonce: "ef2a6b654eed495952f1497bc9fba1d4"
