title: Every procedure and key of a hypothesis that format 2 added, with invented values
stopping: {rule: fixed, n: 200, shortfall: 10}
analysis:
  command: python analysis/fit.py
  code: [analysis, genes.txt]
  environment: [packages.txt]
  data: [data]
  results: {doses: tests.csv, treated: treated.csv, knockout: knockout.csv, stepdown: tests.csv, pairs: tests.csv, resampled: tests.csv, permuted: tests.csv, sharpened: tests.csv, joint: tests.csv, bayes: tests.csv, safety: tests.csv, elsewhere: tests.csv, first: tests.csv, second: tests.csv, third: tests.csv}
  draws: {resampled: statistics.csv, permuted: p-values.csv}
columns: {bf10: Bayes, adjusted: corrected, se: error, statistic: t, df: degrees, n_control: controls, events: cases}
families:
  - id: doses
    role: primary
    level: 0.05
    procedure: dunnett
    hypotheses:
      - {id: low, time: week 12, measure: mean difference, confidence: 0.95, sides: 2, kind: superiority}
      - high
  - id: stepdown
    level: 0.025
    procedure: dunnett-stepdown
    options: {sides: 1}
    hypotheses: [{id: short, direction: less}, {id: long, direction: less}]
  - {id: pairs, level: 0.05, procedure: tukey, options: {groups: 3}, hypotheses: [a-b, a-c, b-c]}
  - {id: resampled, level: 0.05, procedure: romano-wolf, options: {resamples: 99}, hypotheses: [income, hours, savings]}
  - {id: permuted, level: 0.05, procedure: westfall-young, options: {resamples: 99}, hypotheses: [left, right]}
  - {id: sharpened, level: 0.05, procedure: sharpened, dependence: positive, hypotheses: [s1, s2, s3, s4]}
  - id: joint
    level: 0.05
    procedure: all-of
    hypotheses:
      - {id: no-worse, kind: non-inferiority, margin: 1.3, measure: hazard ratio, direction: less}
      - {id: alike, kind: equivalence, margin: [-0.5, 0.4], confidence: 0.9}
  - {id: bayes, procedure: bayes-factor, options: {for: 6, against: 1/6}, hypotheses: [present, absent, unclear]}
  - {id: safety, procedure: descriptive, hypotheses: [nausea]}
  - {id: elsewhere, level: 0.1, criterion: fdr, procedure: external, options: {method: A local FDR}, hypotheses: [x1, x2, x3]}
  - {id: first, level: 0.05, procedure: holm, options: {truncation: 0.5}, hypotheses: [f1, f2]}
  - {id: second, role: secondary, after: first, gate: parallel, level: 0.05, procedure: hochberg, dependence: positive, options: {truncation: 0.8}, hypotheses: [g1, g2]}
  - {id: third, after: second, gate: parallel, level: 0.05, procedure: holm, hypotheses: [h1]}
  - {id: treated, level: 0.05, procedure: bh, dependence: positive, hypotheses: {file: genes.txt, prefix: treated}}
  - {id: knockout, level: 0.05, procedure: bh, dependence: positive, hypotheses: {file: genes.txt, prefix: knockout}}
