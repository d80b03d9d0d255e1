title: A long family
stopping:
  rule: date
  until: '2020-01-31'
families:
- id: metrics
  level: 0.05
  procedure: by
  dependence: independent
  hypotheses:
    file: ids.txt
