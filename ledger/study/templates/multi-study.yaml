title: TODO                     # what the paper is called
prior_data: none

# Each study is a stage. One that has no results yet can still be amended, and a new one can be added.
stages:
  - id: study1
    stopping: {rule: fixed, n: 200, shortfall: 5}   # up to 5 fewer will do
    families:
      - id: effect
        role: primary
        level: 0.05
        procedure: holm
        hypotheses:
          - {id: recall, label: Words recalled, direction: greater, sides: 1}

  - id: study2
    stopping: {rule: fixed, n: 350}
    families:
      - id: no-cost
        level: 0.05
        procedure: all-of       # one claim, which needs every test
        hypotheses:
          - {id: study-time, label: Time spent studying, kind: equivalence, margin: 0.3, confidence: 0.9}
      - id: mechanism
        procedure: bayes-factor # your results give a column 'bf10'
        options: {for: 6, against: 1/6}
        hypotheses:
          - {id: mood, label: Mood after practice}
