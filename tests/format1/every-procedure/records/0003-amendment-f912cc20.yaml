format: 1
kind: "amendment"
time: "2027-01-02T11:37:04.718Z"
parents:
- "8318ca59d4b90bdcf83eee0d8059f56f8662afb94d96edabf153ef2df1fcf569"
plan: "8f671045849d16821d1d883c4b6787dad86c989d7e5b0955aaa81c617ed7d7ec"
content:
  title: "Every procedure"
  description: "The values are invented."
  prior_data: "none"
  collection_starts: "2099-01-01"
  stopping:
    rule: "fixed"
    "n": 200
    tolerance: 0.0
  analysis:
    command: "python analysis.py"
    code:
    - "analysis.py"
    data:
    - "data.csv"
    results: "results.csv"
    seed: 1
  columns: {}
  families:
  - id: "none"
    criterion: "per-test"
    level: 0.1
    procedure: "none"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "none-0"
    - id: "none-1"
    - id: "none-2"
    - id: "none-3"
    - id: "none-4"
    - id: "none-5"
  - id: "bonferroni"
    criterion: "fwer"
    level: 0.1
    procedure: "bonferroni"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "bonferroni-0"
    - id: "bonferroni-1"
    - id: "bonferroni-2"
    - id: "bonferroni-3"
    - id: "bonferroni-4"
    - id: "bonferroni-5"
  - id: "holm"
    criterion: "fwer"
    level: 0.1
    procedure: "holm"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "holm-0"
      label: "holm outcome 0"
      direction: "greater"
      reference: 0.0
      weight: 0.047619047619047616
    - id: "holm-1"
      label: "holm outcome 1"
      direction: "greater"
      reference: 0.0
      weight: 0.09523809523809523
    - id: "holm-2"
      label: "holm outcome 2"
      direction: "greater"
      reference: 0.0
      weight: 0.14285714285714285
    - id: "holm-3"
      label: "holm outcome 3"
      direction: "greater"
      reference: 0.0
      weight: 0.19047619047619047
    - id: "holm-4"
      label: "holm outcome 4"
      direction: "greater"
      reference: 0.0
      weight: 0.23809523809523808
    - id: "holm-5"
      label: "holm outcome 5"
      direction: "greater"
      reference: 0.0
      weight: 0.2857142857142857
  - id: "sidak"
    criterion: "fwer"
    level: 0.1
    procedure: "sidak"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "sidak-0"
    - id: "sidak-1"
    - id: "sidak-2"
    - id: "sidak-3"
    - id: "sidak-4"
    - id: "sidak-5"
  - id: "holm-sidak"
    criterion: "fwer"
    level: 0.1
    procedure: "holm-sidak"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "holm-sidak-0"
    - id: "holm-sidak-1"
    - id: "holm-sidak-2"
    - id: "holm-sidak-3"
    - id: "holm-sidak-4"
    - id: "holm-sidak-5"
  - id: "hochberg"
    criterion: "fwer"
    level: 0.1
    procedure: "hochberg"
    dependence: "positive"
    options: {}
    hypotheses:
    - id: "hochberg-0"
    - id: "hochberg-1"
    - id: "hochberg-2"
    - id: "hochberg-3"
    - id: "hochberg-4"
    - id: "hochberg-5"
  - id: "bh"
    criterion: "fdr"
    level: 0.1
    procedure: "bh"
    dependence: "positive"
    missing: "No reads"
    options: {}
    filter:
      column: "depth"
      at_least: 0.3
      why_independent: "By design"
    hypotheses:
    - id: "bh-0"
    - id: "bh-1"
    - id: "bh-2"
    - id: "bh-3"
    - id: "bh-4"
    - id: "bh-5"
  - id: "by"
    criterion: "fdr"
    level: 0.1
    procedure: "by"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "by-0"
    - id: "by-1"
    - id: "by-2"
    - id: "by-3"
    - id: "by-4"
    - id: "by-5"
  - id: "lehmann-romano"
    criterion: "fdx"
    level: 0.1
    procedure: "lehmann-romano"
    dependence: "arbitrary"
    options:
      gamma: 0.1
    hypotheses:
    - id: "lehmann-romano-0"
    - id: "lehmann-romano-1"
    - id: "lehmann-romano-2"
    - id: "lehmann-romano-3"
    - id: "lehmann-romano-4"
    - id: "lehmann-romano-5"
  - id: "hommel"
    criterion: "fwer"
    level: 0.1
    procedure: "hommel"
    dependence: "positive"
    options: {}
    hypotheses:
    - id: "hommel-0"
    - id: "hommel-1"
    - id: "hommel-2"
    - id: "hommel-3"
    - id: "hommel-4"
    - id: "hommel-5"
  - id: "fixed-sequence"
    criterion: "fwer"
    level: 0.1
    procedure: "fixed-sequence"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "fixed-sequence-0"
    - id: "fixed-sequence-1"
    - id: "fixed-sequence-2"
    - id: "fixed-sequence-3"
    - id: "fixed-sequence-4"
    - id: "fixed-sequence-5"
  - id: "fallback"
    criterion: "fwer"
    level: 0.1
    procedure: "fallback"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "fallback-0"
      label: "fallback outcome 0"
      direction: "greater"
      reference: 0.0
      weight: 0.047619047619047616
    - id: "fallback-1"
      label: "fallback outcome 1"
      direction: "greater"
      reference: 0.0
      weight: 0.09523809523809523
    - id: "fallback-2"
      label: "fallback outcome 2"
      direction: "greater"
      reference: 0.0
      weight: 0.14285714285714285
    - id: "fallback-3"
      label: "fallback outcome 3"
      direction: "greater"
      reference: 0.0
      weight: 0.19047619047619047
    - id: "fallback-4"
      label: "fallback outcome 4"
      direction: "greater"
      reference: 0.0
      weight: 0.23809523809523808
    - id: "fallback-5"
      label: "fallback outcome 5"
      direction: "greater"
      reference: 0.0
      weight: 0.2857142857142857
  - id: "graph"
    criterion: "fwer"
    level: 0.1
    procedure: "graph"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "graph-0"
      weight: 0.5
      passes:
        "graph-1": 0.7
        "graph-3": 0.3
    - id: "graph-1"
      weight: 0.3
      passes:
        "graph-2": 0.7
        "graph-4": 0.3
    - id: "graph-2"
      weight: 0.2
      passes:
        "graph-3": 0.7
        "graph-5": 0.3
    - id: "graph-3"
      weight: 0.0
      passes:
        "graph-4": 0.7
        "graph-0": 0.3
    - id: "graph-4"
      weight: 0.0
      passes:
        "graph-5": 0.7
        "graph-1": 0.3
    - id: "graph-5"
      weight: 0.0
      passes:
        "graph-0": 0.7
        "graph-2": 0.3
  - id: "e-bh"
    criterion: "fdr"
    level: 0.1
    procedure: "e-bh"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "e-bh-0"
    - id: "e-bh-1"
    - id: "e-bh-2"
    - id: "e-bh-3"
    - id: "e-bh-4"
    - id: "e-bh-5"
  - id: "bky"
    criterion: "fdr"
    level: 0.1
    procedure: "bky"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "bky-0"
    - id: "bky-1"
    - id: "bky-2"
    - id: "bky-3"
    - id: "bky-4"
    - id: "bky-5"
  - id: "storey"
    criterion: "fdr"
    level: 0.1
    procedure: "storey"
    dependence: "independent"
    options:
      lambda: 0.5
    hypotheses:
    - id: "storey-0"
    - id: "storey-1"
    - id: "storey-2"
    - id: "storey-3"
    - id: "storey-4"
    - id: "storey-5"
  - id: "ihw"
    criterion: "fdr"
    level: 0.1
    procedure: "ihw"
    dependence: "independent"
    options:
      covariate: "depth"
      why_independent: "By design"
      tau: 0.1
    hypotheses:
      file: "ihw.txt"
  - id: "tree-bh"
    criterion: "fdr"
    level: 0.1
    procedure: "tree-bh"
    dependence: "independent"
    options:
      levels:
      - 0.2
      - 0.1
      - 0.1
    hypotheses:
    - id: "tree-bh/0/0"
    - id: "tree-bh/0/1"
    - id: "tree-bh/1/2"
    - id: "tree-bh/1/3"
    - id: "tree-bh/2/4"
    - id: "tree-bh/2/5"
  - id: "knockoff-plus"
    criterion: "fdr"
    level: 0.1
    procedure: "knockoff-plus"
    dependence: "arbitrary"
    options: {}
    hypotheses:
    - id: "knockoff-plus-0"
    - id: "knockoff-plus-1"
    - id: "knockoff-plus-2"
    - id: "knockoff-plus-3"
    - id: "knockoff-plus-4"
    - id: "knockoff-plus-5"
    - id: "knockoff-plus-6"
    - id: "knockoff-plus-7"
    - id: "knockoff-plus-8"
    - id: "knockoff-plus-9"
    - id: "knockoff-plus-10"
    - id: "knockoff-plus-11"
    - id: "knockoff-plus-12"
    - id: "knockoff-plus-13"
    - id: "knockoff-plus-14"
    - id: "knockoff-plus-15"
    - id: "knockoff-plus-16"
    - id: "knockoff-plus-17"
    - id: "knockoff-plus-18"
    - id: "knockoff-plus-19"
    - id: "knockoff-plus-20"
    - id: "knockoff-plus-21"
    - id: "knockoff-plus-22"
    - id: "knockoff-plus-23"
  - id: "alpha-spending"
    criterion: "fwer"
    level: 0.1
    procedure: "alpha-spending"
    dependence: "arbitrary"
    options:
      gamma: "javanmard-montanari"
    hypotheses:
    - id: "alpha-spending-0"
    - id: "alpha-spending-1"
    - id: "alpha-spending-2"
    - id: "alpha-spending-3"
    - id: "alpha-spending-4"
    - id: "alpha-spending-5"
  - id: "lond"
    criterion: "fdr"
    level: 0.1
    procedure: "lond"
    dependence: "arbitrary"
    options:
      gamma: "javanmard-montanari"
    hypotheses:
    - id: "lond-0"
    - id: "lond-1"
    - id: "lond-2"
    - id: "lond-3"
    - id: "lond-4"
    - id: "lond-5"
  - id: "e-lond"
    criterion: "fdr"
    level: 0.1
    procedure: "e-lond"
    dependence: "arbitrary"
    options:
      gamma: "javanmard-montanari"
    hypotheses:
    - id: "e-lond-0"
    - id: "e-lond-1"
    - id: "e-lond-2"
    - id: "e-lond-3"
    - id: "e-lond-4"
    - id: "e-lond-5"
  - id: "lord"
    criterion: "fdr"
    level: 0.1
    procedure: "lord"
    dependence: "independent"
    options:
      w0: 0.01
      gamma: "javanmard-montanari"
    hypotheses:
    - id: "lord-0"
    - id: "lord-1"
    - id: "lord-2"
    - id: "lord-3"
    - id: "lord-4"
    - id: "lord-5"
  - id: "saffron"
    criterion: "fdr"
    level: 0.1
    procedure: "saffron"
    dependence: "independent"
    options:
      w0: 0.05
      gamma: "power-1.6"
      lambda: 0.5
    hypotheses:
    - id: "saffron-0"
    - id: "saffron-1"
    - id: "saffron-2"
    - id: "saffron-3"
    - id: "saffron-4"
    - id: "saffron-5"
  - id: "addis"
    criterion: "fdr"
    level: 0.1
    procedure: "addis"
    dependence: "independent"
    options:
      w0: 0.05
      gamma: "power-1.6"
      lambda: 0.25
      tau: 0.5
    hypotheses:
    - id: "addis-0"
    - id: "addis-1"
    - id: "addis-2"
    - id: "addis-3"
    - id: "addis-4"
    - id: "addis-5"
  - id: "power"
    criterion: "fdr"
    level: 0.1
    procedure: "e-bh"
    dependence: "independent"
    options:
      calibrator: "power"
      kappa: 0.5
    hypotheses:
      grid:
        kind:
        - "power"
        week:
        - "1"
        - "2"
        - "3"
  - id: "by-steps"
    criterion: "fdr"
    level: 0.1
    procedure: "e-bh"
    dependence: "independent"
    options:
      calibrator: "by-steps"
    hypotheses:
      grid:
        kind:
        - "by-steps"
        week:
        - "1"
        - "2"
        - "3"
  - id: "gate"
    criterion: "fwer"
    level: 0.05
    procedure: "holm"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "gate"
  - id: "opened"
    after: "gate"
    criterion: "fwer"
    level: 0.05
    procedure: "hochberg"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "opened"
  - id: "closed"
    after: "opened"
    criterion: "fdr"
    level: 0.05
    procedure: "bh"
    dependence: "independent"
    options: {}
    hypotheses:
    - id: "closed"
  exploratory: []
  notes: {}
lists:
  ihw:
    file: "61ca1982cd66d6b1edef3b106348218188308f49199201e79e3d26dad7f7268a.csv"
    rows: 600
    source:
      sha256: "79182666d6644fd5007a8b439fc331b51d9779bff40991d529277fd6bfc2c0c1"
      size: 4689
code:
  "analysis.py": "2ea84f4e5e8970811f56245689b1b29d7d0e83a5ed5e67d908f0b50120125fcb.txt"
authors: "a644fccfad0a09292f83d339173e24d2ed45936e10ebd25234c70aee122d6fa3.yaml"
reason: "Say that the values are invented"
data_present: false
