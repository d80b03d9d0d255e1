title: The keys that no other stored study uses, with invented values
exploratory: [sleep/4]
notes: {Exclusions: None were made}
follows: {head: "abababababababababababababababababababababababababababababababab", data: ["cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd"]}
stopping: {rule: group-sequential, looks: [100, 200], spending: hwang-shih-decani, gamma: -4, futility: If the committee so advises}
analysis: {command: python fit.py, code: [fit.py], data: [look.data], results: out.csv, seed: 7}
columns: {id: [outcome, week], p: chance, neg_log10_p: strength, e: bet, log_e: log bet, w: score, estimate: change, lower: from, upper: to, n: analysed, sheet: Results}
families:
  - {id: main, level: 0.05, procedure: holm, hypotheses: [{id: pain/4, reference: 2, direction: less, test: t-test, claim: Pain stays under 2}, pain/8]}
  - {id: bets, at: 1, level: 0.05, procedure: e-bh, dependence_reason: Nothing is assumed, hypotheses: [mood/4]}
  - {id: scores, at: 1, level: 0.5, procedure: knockoff-plus, hypotheses: [x/4, y/4]}
