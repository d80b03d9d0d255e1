title: Interim looks
stopping:
  rule: group-sequential
  looks:
  - 300
  - 600
  - 900
  sides: 1
families:
- id: first
  level: 0.025
  procedure: graph
  dependence: independent
  hypotheses:
  - id: a
    weight: 0.5
    passes:
      b: 1
  - id: b
    weight: 0.5
    passes:
      a: 1
    spending: pocock
- id: second
  level: 0.025
  procedure: fallback
  dependence: independent
  hypotheses:
  - id: c
    spending: hwang-shih-decani
    gamma: -2
  - d
  after: first
