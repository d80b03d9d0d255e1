title: TODO                     # what the experiment is called
prior_data: none

# Analyse once, at this many users. To watch it daily, use {rule: anytime} with e-values.
stopping: {rule: fixed, n: 20000, tolerance: 0.02}

families:
  - id: primary
    level: 0.05
    procedure: holm
    hypotheses:
      - {id: conversion, label: Conversion rate, direction: greater}

  - id: secondary
    after: primary              # tested only if the primary family is rejected, so the two share one 0.05
    level: 0.05
    procedure: by               # FDR under any dependence; bh needs 'dependence: positive'
    hypotheses:
      grid:                     # clicks/mobile, clicks/desktop, ...
        metric: [clicks, basket_size, returns]
        segment: [mobile, desktop]

# analysis:
#   command: python analysis.py
#   code: [analysis.py]
#   data: [data/users.csv]
#   results: results.csv        # with columns metric, segment and p; or id and p
