title: Stages that are gated, added late, pending and reported apart, with invented values
stages:
  - id: study1
    stopping: {rule: fixed, n: 120}
    analysis: {command: python one.py, data: [one.data], results: one.csv}
    families:
      - {id: effect, level: 0.05, procedure: holm, hypotheses: [recall]}
  - id: study2
    stopping: {rule: fixed, n: 350, shortfall: 5}
    analysis: {command: python two.py, data: [two.data], results: two.csv}
    families:
      - {id: transfer, after: effect, level: 0.05, procedure: holm, hypotheses: [near, far]}
  - id: follow-up
    reported: separately
    stopping: {rule: described, text: After one year}
    families:
      - {id: lasting, level: 0.05, procedure: holm, hypotheses: [retention]}
  - id: classroom
    stopping: {rule: described, text: One term}
    families:
      - {id: grades, level: 0.05, procedure: holm, hypotheses: [exam]}
  - id: replication
    prior_data: none
    stopping: {rule: fixed, n: 400}
    families:
      - {id: again, level: 0.05, procedure: holm, hypotheses: [recall-again]}
