title: Every procedure
stopping:
  rule: fixed
  n: 200
families:
- id: none
  level: 0.1
  procedure: none
  dependence: arbitrary
  hypotheses:
  - none-0
  - none-1
  - none-2
  - none-3
  - none-4
  - none-5
- id: bonferroni
  level: 0.1
  procedure: bonferroni
  dependence: arbitrary
  hypotheses:
  - bonferroni-0
  - bonferroni-1
  - bonferroni-2
  - bonferroni-3
  - bonferroni-4
  - bonferroni-5
- id: holm
  level: 0.1
  procedure: holm
  dependence: arbitrary
  hypotheses:
  - id: holm-0
    label: holm outcome 0
    weight: 0.047619047619047616
    direction: greater
  - id: holm-1
    label: holm outcome 1
    weight: 0.09523809523809523
    direction: greater
  - id: holm-2
    label: holm outcome 2
    weight: 0.14285714285714285
    direction: greater
  - id: holm-3
    label: holm outcome 3
    weight: 0.19047619047619047
    direction: greater
  - id: holm-4
    label: holm outcome 4
    weight: 0.23809523809523808
    direction: greater
  - id: holm-5
    label: holm outcome 5
    weight: 0.2857142857142857
    direction: greater
- id: sidak
  level: 0.1
  procedure: sidak
  dependence: independent
  hypotheses:
  - sidak-0
  - sidak-1
  - sidak-2
  - sidak-3
  - sidak-4
  - sidak-5
- id: holm-sidak
  level: 0.1
  procedure: holm-sidak
  dependence: independent
  hypotheses:
  - holm-sidak-0
  - holm-sidak-1
  - holm-sidak-2
  - holm-sidak-3
  - holm-sidak-4
  - holm-sidak-5
- id: hochberg
  level: 0.1
  procedure: hochberg
  dependence: positive
  hypotheses:
  - hochberg-0
  - hochberg-1
  - hochberg-2
  - hochberg-3
  - hochberg-4
  - hochberg-5
- id: bh
  level: 0.1
  procedure: bh
  dependence: positive
  hypotheses:
  - bh-0
  - bh-1
  - bh-2
  - bh-3
  - bh-4
  - bh-5
  filter:
    column: depth
    at_least: 0.3
    why_independent: By design
  missing: No reads
- id: by
  level: 0.1
  procedure: by
  dependence: arbitrary
  hypotheses:
  - by-0
  - by-1
  - by-2
  - by-3
  - by-4
  - by-5
- id: lehmann-romano
  level: 0.1
  procedure: lehmann-romano
  dependence: arbitrary
  hypotheses:
  - lehmann-romano-0
  - lehmann-romano-1
  - lehmann-romano-2
  - lehmann-romano-3
  - lehmann-romano-4
  - lehmann-romano-5
- id: hommel
  level: 0.1
  procedure: hommel
  dependence: positive
  hypotheses:
  - hommel-0
  - hommel-1
  - hommel-2
  - hommel-3
  - hommel-4
  - hommel-5
- id: fixed-sequence
  level: 0.1
  procedure: fixed-sequence
  dependence: arbitrary
  hypotheses:
  - fixed-sequence-0
  - fixed-sequence-1
  - fixed-sequence-2
  - fixed-sequence-3
  - fixed-sequence-4
  - fixed-sequence-5
- id: fallback
  level: 0.1
  procedure: fallback
  dependence: arbitrary
  hypotheses:
  - id: fallback-0
    label: fallback outcome 0
    weight: 0.047619047619047616
    direction: greater
  - id: fallback-1
    label: fallback outcome 1
    weight: 0.09523809523809523
    direction: greater
  - id: fallback-2
    label: fallback outcome 2
    weight: 0.14285714285714285
    direction: greater
  - id: fallback-3
    label: fallback outcome 3
    weight: 0.19047619047619047
    direction: greater
  - id: fallback-4
    label: fallback outcome 4
    weight: 0.23809523809523808
    direction: greater
  - id: fallback-5
    label: fallback outcome 5
    weight: 0.2857142857142857
    direction: greater
- id: graph
  level: 0.1
  procedure: graph
  dependence: arbitrary
  hypotheses:
  - id: graph-0
    weight: 0.5
    passes:
      graph-1: 0.7
      graph-3: 0.3
  - id: graph-1
    weight: 0.3
    passes:
      graph-2: 0.7
      graph-4: 0.3
  - id: graph-2
    weight: 0.2
    passes:
      graph-3: 0.7
      graph-5: 0.3
  - id: graph-3
    weight: 0
    passes:
      graph-4: 0.7
      graph-0: 0.3
  - id: graph-4
    weight: 0
    passes:
      graph-5: 0.7
      graph-1: 0.3
  - id: graph-5
    weight: 0
    passes:
      graph-0: 0.7
      graph-2: 0.3
- id: e-bh
  level: 0.1
  procedure: e-bh
  dependence: arbitrary
  hypotheses:
  - e-bh-0
  - e-bh-1
  - e-bh-2
  - e-bh-3
  - e-bh-4
  - e-bh-5
- id: bky
  level: 0.1
  procedure: bky
  dependence: independent
  hypotheses:
  - bky-0
  - bky-1
  - bky-2
  - bky-3
  - bky-4
  - bky-5
- id: storey
  level: 0.1
  procedure: storey
  dependence: independent
  hypotheses:
  - storey-0
  - storey-1
  - storey-2
  - storey-3
  - storey-4
  - storey-5
- id: ihw
  level: 0.1
  procedure: ihw
  dependence: independent
  hypotheses:
    file: ihw.txt
  options:
    covariate: depth
    why_independent: By design
- id: tree-bh
  level: 0.1
  procedure: tree-bh
  dependence: independent
  hypotheses:
  - tree-bh/0/0
  - tree-bh/0/1
  - tree-bh/1/2
  - tree-bh/1/3
  - tree-bh/2/4
  - tree-bh/2/5
  options:
    levels:
    - 0.2
    - 0.1
    - 0.1
- id: knockoff-plus
  level: 0.1
  procedure: knockoff-plus
  dependence: arbitrary
  hypotheses:
  - knockoff-plus-0
  - knockoff-plus-1
  - knockoff-plus-2
  - knockoff-plus-3
  - knockoff-plus-4
  - knockoff-plus-5
  - knockoff-plus-6
  - knockoff-plus-7
  - knockoff-plus-8
  - knockoff-plus-9
  - knockoff-plus-10
  - knockoff-plus-11
  - knockoff-plus-12
  - knockoff-plus-13
  - knockoff-plus-14
  - knockoff-plus-15
  - knockoff-plus-16
  - knockoff-plus-17
  - knockoff-plus-18
  - knockoff-plus-19
  - knockoff-plus-20
  - knockoff-plus-21
  - knockoff-plus-22
  - knockoff-plus-23
- id: alpha-spending
  level: 0.1
  procedure: alpha-spending
  dependence: arbitrary
  hypotheses:
  - alpha-spending-0
  - alpha-spending-1
  - alpha-spending-2
  - alpha-spending-3
  - alpha-spending-4
  - alpha-spending-5
- id: lond
  level: 0.1
  procedure: lond
  dependence: arbitrary
  hypotheses:
  - lond-0
  - lond-1
  - lond-2
  - lond-3
  - lond-4
  - lond-5
- id: e-lond
  level: 0.1
  procedure: e-lond
  dependence: arbitrary
  hypotheses:
  - e-lond-0
  - e-lond-1
  - e-lond-2
  - e-lond-3
  - e-lond-4
  - e-lond-5
- id: lord
  level: 0.1
  procedure: lord
  dependence: independent
  hypotheses:
  - lord-0
  - lord-1
  - lord-2
  - lord-3
  - lord-4
  - lord-5
- id: saffron
  level: 0.1
  procedure: saffron
  dependence: independent
  hypotheses:
  - saffron-0
  - saffron-1
  - saffron-2
  - saffron-3
  - saffron-4
  - saffron-5
- id: addis
  level: 0.1
  procedure: addis
  dependence: independent
  hypotheses:
  - addis-0
  - addis-1
  - addis-2
  - addis-3
  - addis-4
  - addis-5
- id: power
  level: 0.1
  procedure: e-bh
  dependence: independent
  hypotheses:
    grid:
      kind:
      - power
      week:
      - 1
      - 2
      - 3
  options:
    calibrator: power
- id: by-steps
  level: 0.1
  procedure: e-bh
  dependence: independent
  hypotheses:
    grid:
      kind:
      - by-steps
      week:
      - 1
      - 2
      - 3
  options:
    calibrator: by-steps
- id: gate
  level: 0.05
  procedure: holm
  dependence: independent
  hypotheses:
  - gate
- id: opened
  level: 0.05
  procedure: hochberg
  dependence: independent
  hypotheses:
  - opened
  after: gate
- id: closed
  level: 0.05
  procedure: bh
  dependence: independent
  hypotheses:
  - closed
  after: opened
authors:
- The study-ledger contributors
analysis:
  command: python analysis.py
  code:
  - analysis.py
  data:
  - data.csv
  results: results.csv
  seed: 1
collection_starts: '2099-01-01'
description: The values are invented.
