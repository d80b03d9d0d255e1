# yaml-language-server: $schema=../schemas/plan.schema.json
title: Checkout redesign
description: >-
  An example. Shoppers are randomised to the old checkout or a one-page redesign.
  The data are simulated, after this plan is frozen; no real shop or shopper is involved.
prior_data: none

stopping: {rule: fixed, n: 4000}

analysis:
  command: python analysis.py
  code: [analysis.py]
  data: [data/shoppers.csv]
  results: results.csv

families:
  - id: primary
    level: 0.05
    procedure: holm
    hypotheses:
      - {id: conversion, label: Conversion rate, claim: The redesign raises it, test: two-sided z test, direction: greater}
      - {id: revenue, label: Revenue per shopper, claim: The redesign raises it, test: two-sided z test, direction: greater}

  - id: secondary
    after: primary
    level: 0.05
    procedure: bh
    dependence: independent
    dependence_reason: The simulation draws each of these metrics separately
    hypotheses:
      grid:
        metric: [page_views, searches, saved_items, minutes, support_contacts]
        week: [1, 2, 3, 4]

exploratory: [delivery_rating]

notes:
  Estimates: Differences in means, redesign minus old, in standard deviations, with 95% intervals
  Exclusions: None
