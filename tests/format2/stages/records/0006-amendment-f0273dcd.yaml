format: 2
kind: "amendment"
time: "2027-01-04T17:55:34.263Z"
parents:
- "1ac6d42db04328f18007c02464ee0d3e7f15bfb1b2251d636919172181122ff9"
plan: "1801bbfed44c11d1995778b8326fc7a285fb4390157eadd0658090fa976fdac9"
content:
  title: "Stages that are gated, added late, pending and reported apart, with invented values"
  prior_data: "none"
  analysis:
    code: []
    environment: []
    data: []
  columns: {}
  stages:
  - id: "study1"
    stopping:
      rule: "fixed"
      "n": 120
      tolerance: 0.0
      shortfall: 0.0
    analysis:
      command: "python one.py"
      code: []
      environment: []
      data:
      - "one.data"
      results: "one.csv"
    families:
    - id: "effect"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "recall"
  - id: "study2"
    stopping:
      rule: "fixed"
      "n": 350
      tolerance: 0.0
      shortfall: 5.0
    analysis:
      command: "python two.py"
      code: []
      environment: []
      data:
      - "two.data"
      results: "two.csv"
    families:
    - id: "transfer"
      after: "effect"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "near"
      - id: "far"
  - id: "follow-up"
    reported: "separately"
    stopping:
      rule: "described"
      text: "After one year"
    families:
    - id: "lasting"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "retention"
  - id: "classroom"
    stopping:
      rule: "described"
      text: "One term"
    families:
    - id: "grades"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "exam"
  - id: "replication"
    prior_data: "none"
    stopping:
      rule: "fixed"
      "n": 400
      tolerance: 0.0
      shortfall: 0.0
    families:
    - id: "again"
      criterion: "fwer"
      level: 0.05
      procedure: "holm"
      dependence: "arbitrary"
      options: {}
      hypotheses:
      - id: "recall-again"
  exploratory: []
  notes: {}
lists: {}
code:
  "one.py": "1c6c143db7ca0a523ffc4ee3c8767218327912e979a0edee4cf2aa90a16b1ac0.txt"
  "two.py": "f9679ebb711af50e31addadcacbd6728c738d47f981f651c3f5308da48b7e61a.txt"
stage_code:
  study1:
  - "one.py"
  study2:
  - "two.py"
  "follow-up": []
  classroom: []
  replication: []
reason: "A reviewer asked for a replication"
data_present: false
