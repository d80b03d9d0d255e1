title: TODO                     # what this stream of experiments is called
prior_data: none

stopping: {rule: described, text: Each experiment runs for two full weeks}

# Before each experiment: `ledger enroll ID`, which prints the level that it faces.
# After it: `ledger record FILE`. A later test never changes an earlier decision.
families:
  - id: experiments
    level: 0.05
    procedure: lord             # lond holds under any dependence; saffron and addis adapt
    dependence: independent
    dependence_reason: Each experiment has its own users
    hypotheses: []              # any that are known already, in the order that they will be tested
