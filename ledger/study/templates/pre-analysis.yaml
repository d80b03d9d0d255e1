title: TODO                     # what the evaluation is called
prior_data: none

# Each survey wave is a stage, with its own sample and its own families.
stages:
  - id: midline
    stopping: {rule: fixed, n: 2400, shortfall: 0.1}   # a tenth may be lost
    families:
      - id: midline-primary
        role: primary
        level: 0.05
        procedure: romano-wolf  # reads 'statistic', and `record --draws FILE`; or westfall-young, which reads 'p'
        options: {resamples: 9999}
        hypotheses:
          - {id: profits-12, label: Business profits, time: 12 months}
          - {id: assets-12, label: Household assets, time: 12 months}

  - id: endline
    stopping: {rule: fixed, n: 2400, shortfall: 0.1}
    families:
      - id: endline-primary
        role: primary
        level: 0.05
        procedure: romano-wolf
        options: {resamples: 9999}
        hypotheses:
          - {id: profits-24, label: Business profits, time: 24 months}
          - {id: assets-24, label: Household assets, time: 24 months}
      - id: endline-secondary
        role: secondary
        level: 0.1
        procedure: sharpened    # Anderson's two-stage q-values
        dependence: positive
        hypotheses: [consumption, savings, schooling]

notes:
  Specification: OLS on assignment, with strata fixed effects and errors clustered by village
