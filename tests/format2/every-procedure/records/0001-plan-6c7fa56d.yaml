format: 2
kind: "plan"
time: "2027-01-04T17:55:31.558Z"
parents: []
content:
  title: "Every procedure and key of a hypothesis that format 2 added, with invented values"
  prior_data: "none"
  stopping:
    rule: "fixed"
    "n": 200
    tolerance: 0.0
    shortfall: 10.0
  analysis:
    command: "python analysis/fit.py"
    code:
    - "analysis"
    - "genes.txt"
    environment:
    - "packages.txt"
    data:
    - "data"
    results:
      doses: "tests.csv"
      treated: "treated.csv"
      knockout: "knockout.csv"
      stepdown: "tests.csv"
      pairs: "tests.csv"
      resampled: "tests.csv"
      permuted: "tests.csv"
      sharpened: "tests.csv"
      joint: "tests.csv"
      bayes: "tests.csv"
      safety: "tests.csv"
      elsewhere: "tests.csv"
      first: "tests.csv"
      second: "tests.csv"
      third: "tests.csv"
    draws:
      resampled: "statistics.csv"
      permuted: "p-values.csv"
  columns:
    bf10: "Bayes"
    adjusted: "corrected"
    se: "error"
    statistic: "t"
    df: "degrees"
    n_control: "controls"
    events: "cases"
  families:
  - id: "doses"
    role: "primary"
    criterion: "fwer"
    level: 0.05
    procedure: "dunnett"
    dependence: "arbitrary"
    options:
      sides: 2
    hypotheses:
    - id: "low"
      time: "week 12"
      measure: "mean difference"
      confidence: 0.95
      sides: 2
      kind: "superiority"
    - id: "high"
  - id: "stepdown"
    criterion: "fwer"
    level: 0.025
    procedure: "dunnett-stepdown"
    dependence: "arbitrary"
    options:
      sides: 1
    hypotheses:
    - id: "short"
      direction: "less"
    - id: "long"
      direction: "less"
  - id: "pairs"
    criterion: "fwer"
    level: 0.05
    procedure: "tukey"
    dependence: "arbitrary"
    options:
      groups: 3
    hypotheses:
    - id: "a-b"
    - id: "a-c"
    - id: "b-c"
  - id: "resampled"
    criterion: "fwer"
    level: 0.05
    procedure: "romano-wolf"
    dependence: "arbitrary"
    options:
      resamples: 99
    hypotheses:
    - id: "income"
    - id: "hours"
    - id: "savings"
  - id: "permuted"
    criterion: "fwer"
    level: 0.05
    procedure: "westfall-young"
    dependence: "arbitrary"
    options:
      resamples: 99
    hypotheses:
    - id: "left"
    - id: "right"
  - id: "sharpened"
    criterion: "fdr"
    level: 0.05
    procedure: "sharpened"
    dependence: "positive"
    options: {}
    hypotheses:
    - id: "s1"
    - id: "s2"
    - id: "s3"
    - id: "s4"
  - id: "joint"
    criterion: "fwer"
    level: 0.05
    procedure: "all-of"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "no-worse"
      measure: "hazard ratio"
      kind: "non-inferiority"
      margin: 1.3
      direction: "less"
    - id: "alike"
      confidence: 0.9
      kind: "equivalence"
      margin:
      - -0.5
      - 0.4
  - id: "bayes"
    procedure: "bayes-factor"
    dependence: "arbitrary"
    options:
      for: 6.0
      against: 0.16666666666666666
    hypotheses:
    - id: "present"
    - id: "absent"
    - id: "unclear"
  - id: "safety"
    procedure: "descriptive"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "nausea"
  - id: "elsewhere"
    criterion: "fdr"
    level: 0.1
    procedure: "external"
    dependence: "arbitrary"
    options:
      method: "A local FDR"
    hypotheses:
    - id: "x1"
    - id: "x2"
    - id: "x3"
  - id: "first"
    criterion: "fwer"
    level: 0.05
    procedure: "holm"
    dependence: "arbitrary"
    options:
      truncation: 0.5
    hypotheses:
    - id: "f1"
    - id: "f2"
  - id: "second"
    role: "secondary"
    after: "first"
    gate: "parallel"
    criterion: "fwer"
    level: 0.05
    procedure: "hochberg"
    dependence: "positive"
    options:
      truncation: 0.8
    hypotheses:
    - id: "g1"
    - id: "g2"
  - id: "third"
    after: "second"
    gate: "parallel"
    criterion: "fwer"
    level: 0.05
    procedure: "holm"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "h1"
  - id: "treated"
    criterion: "fdr"
    level: 0.05
    procedure: "bh"
    dependence: "positive"
    options: {}
    hypotheses:
      file: "genes.txt"
      prefix: "treated"
  - id: "knockout"
    criterion: "fdr"
    level: 0.05
    procedure: "bh"
    dependence: "positive"
    options: {}
    hypotheses:
      file: "genes.txt"
      prefix: "knockout"
  exploratory: []
  notes: {}
lists:
  treated:
    file: "5e2d13a31013320a0ba17171ebed52fef952208ad8552d96024f1dba07221dd6.csv"
    rows: 3
    source:
      sha256: "615a245530c6be6bc47b91aea91ee0c614f624281bbc84a13a1f34f3144d05ad"
      size: 12
  knockout:
    file: "5e2d13a31013320a0ba17171ebed52fef952208ad8552d96024f1dba07221dd6.csv"
    rows: 3
    source:
      sha256: "615a245530c6be6bc47b91aea91ee0c614f624281bbc84a13a1f34f3144d05ad"
      size: 12
code:
  "analysis/fit.py": "4f852566115ba651f76ca7402e1384fceb15eea8d5b52e8176ababce3c5cf242.txt"
  "genes.txt": "615a245530c6be6bc47b91aea91ee0c614f624281bbc84a13a1f34f3144d05ad.txt"
other_sources:
  "plots.py": "492f2a01c70abe49ec6f9eecee4d92f48f50b6bfb3a384a219c097edd70d5081"
nonce: "50867be991c7fe2d466df7fd3054aa9e"
