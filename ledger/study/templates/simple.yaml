title: TODO                     # what the study is called
# authors: [Your Name]          # kept apart from the records, so that a bundle can be blind
prior_data: none                # none | unseen | analysed

stopping: {rule: fixed, n: 200} # or {rule: date, until: 2030-06-30}, or {rule: described, text: ...}

families:                       # the tests in a family are corrected together
  - id: primary
    level: 0.05
    procedure: holm             # holds the chance of any false rejection to the level, whatever the dependence
    hypotheses:
      - id: recall              # the name of its row in your results
        label: Words recalled   # optional: its wording in your paper
        claim: Spaced practice raises recall
        direction: greater      # optional: greater or less
      - reaction_time           # a bare id is enough

exploratory: []                 # things that you will look at, and claim nothing about

# To freeze the analysis too, and run it with `ledger run`:
# analysis:
#   command: Rscript analysis.R
#   code: [analysis.R]          # copied into the ledger
#   data: [data/trials.csv]     # hashed at each run, never copied
#   results: results.csv        # with columns id and p

# notes: {Exclusions: Participants who fail both attention checks}
