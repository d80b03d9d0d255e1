title: Anytime stopping
stopping:
  rule: anytime
families:
- id: first
  level: 0.05
  procedure: holm
  dependence: independent
  hypotheses:
  - a
  - b
- id: second
  level: 0.05
  procedure: e-bh
  dependence: independent
  hypotheses:
  - c
  - d
