title: Every kind of look and boundary that format 2 added, with invented values
stages:
  - id: survival
    stopping: {rule: group-sequential, looks: [370, 468, 520], sides: 1}
    families:
      - id: efficacy
        level: 0.025
        procedure: graph
        hypotheses:
          - {id: os, weight: 0.6, looks: {1: 235, 2: 330, 3: 416}, passes: {pfs: 1}}
          - {id: pfs, weight: 0.38, looks: {1: 370, 2: 468}, passes: {os: 0.5, orr: 0.5}}
          - {id: orr, weight: 0.02, looks: {1: 400}, information: n, passes: {os: 1}}
      - {id: quality, after: efficacy, at: 3, level: 0.025, procedure: hochberg, dependence: positive, hypotheses: [pain, fatigue]}
  - id: peto
    stopping: {rule: group-sequential, looks: [100, 200], spending: haybittle-peto, interim_p: 0.002}
    families:
      - id: vascular
        level: 0.05
        procedure: holm
        hypotheses: [stroke, {id: death, spending: haybittle-peto, interim_p: 0.004}]
      - {id: protocol, level: 0.05, procedure: fixed-sequence, boundaries: [0.005, 0.047], hypotheses: [falls, fractures]}
  - id: given
    stopping: {rule: group-sequential, looks: [50, 100], boundaries: [0.003, 0.048]}
    families:
      - id: sequence
        level: 0.05
        procedure: fixed-sequence
        hypotheses: [{id: sleep, boundaries: [0.01, 0.044]}, {id: mood, direction: greater}, energy]
