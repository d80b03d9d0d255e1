title: TODO                     # what the trial is called
prior_data: none

# Record interim looks in the unblinded statistician's own clone, and push them only when the trial ends.
stopping:
  rule: group-sequential
  looks: [370, 468, 520]        # what triggers each analysis, which you give with --n; here, progression events
  spending: obrien-fleming      # or pocock, haybittle-peto, or hwang-shih-decani with a gamma
  sides: 1

families:
  - id: efficacy
    role: primary
    level: 0.025
    procedure: graph            # 'weight' is a share of the level; 'passes' is where it goes on rejection
    hypotheses:
      - id: os
        label: Overall survival
        measure: hazard ratio
        direction: less
        looks: {1: 235, 2: 330, 3: 416}   # its own planned events, which your results give in a column 'events'
        weight: 0.6
        passes: {pfs: 1}
      - id: pfs
        label: Progression-free survival
        measure: hazard ratio
        direction: less
        looks: {1: 370, 2: 468}           # finished at look 2
        weight: 0.38
        passes: {os: 1/2, orr: 1/2}
      - id: orr
        label: Objective response rate
        direction: greater
        looks: {1: 400}                   # tested once
        information: n
        weight: 0.02
        passes: {os: 1}

  - id: quality
    role: secondary
    after: efficacy
    at: 3                       # analysed once, at that look, by any procedure
    level: 0.025
    procedure: holm
    hypotheses: [pain, fatigue]

  - id: safety
    at: 3
    procedure: descriptive      # must be reported, and may claim nothing
    hypotheses:
      - {id: serious, label: Serious adverse events}
