format: 2
kind: "plan"
time: "2027-01-04T17:55:33.534Z"
parents: []
content:
  title: "Every kind of look and boundary that format 2 added, with invented values"
  prior_data: "none"
  analysis:
    code: []
    environment: []
    data: []
  columns: {}
  stages:
  - id: "survival"
    stopping:
      rule: "group-sequential"
      looks:
      - 370
      - 468
      - 520
      spending: "obrien-fleming"
      sides: 1
    families:
    - id: "efficacy"
      criterion: "fwer"
      level: 0.025
      procedure: "graph"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "os"
        weight: 0.6
        passes:
          pfs: 1.0
        looks:
          "1": 235
          "2": 330
          "3": 416
        information: "events"
      - id: "pfs"
        weight: 0.38
        passes:
          os: 0.5
          orr: 0.5
        looks:
          "1": 370
          "2": 468
        information: "events"
      - id: "orr"
        weight: 0.02
        passes:
          os: 1.0
        looks:
          "1": 400
        information: "n"
    - id: "quality"
      after: "efficacy"
      at: 3
      criterion: "fwer"
      level: 0.025
      procedure: "hochberg"
      dependence: "positive"
      options: {}
      hypotheses:
      - id: "pain"
      - id: "fatigue"
  - id: "peto"
    stopping:
      rule: "group-sequential"
      looks:
      - 100
      - 200
      spending: "haybittle-peto"
      interim_p: 0.002
      sides: 2
    families:
    - id: "vascular"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "stroke"
      - id: "death"
        spending: "haybittle-peto"
        interim_p: 0.004
    - id: "protocol"
      criterion: "fwer"
      level: 0.05
      procedure: "fixed-sequence"
      dependence: "arbitrary"
      options: {}
      boundaries:
      - 0.005
      - 0.047
      hypotheses:
      - id: "falls"
      - id: "fractures"
  - id: "given"
    stopping:
      rule: "group-sequential"
      looks:
      - 50
      - 100
      boundaries:
      - 0.003
      - 0.048
      sides: 2
    families:
    - id: "sequence"
      criterion: "fwer"
      level: 0.05
      procedure: "fixed-sequence"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "sleep"
        boundaries:
        - 0.01
        - 0.044
      - id: "mood"
        direction: "greater"
      - id: "energy"
  exploratory: []
  notes: {}
lists: {}
code: {}
stage_code:
  survival: []
  peto: []
  given: []
other_sources: {}
nonce: "57311db14a4f3a7d59f1a13f5befd694"
