title: TODO                     # what the trial is called
prior_data: none
# collection_starts: 2030-01-15 # with `ledger stamp`, a verdict can show that the plan came first

# Record interim looks in the unblinded statistician's own clone, and push them only when the trial ends.
stopping:
  rule: group-sequential
  looks: [300, 600, 900]        # participants at each look; boundaries follow the sizes observed
  spending: obrien-fleming      # or pocock, or hwang-shih-decani with a gamma
  sides: 1                      # the p-values that you record are one-sided
  # futility: The monitoring committee may stop if conditional power falls below 20%

families:
  - id: efficacy
    level: 0.025
    procedure: graph            # 'weight' is a share of the level; 'passes' is where it goes on rejection
    hypotheses:
      - {id: high-primary, weight: 1/2, passes: {low-primary: 1/2, high-secondary: 1/2}}
      - {id: low-primary, weight: 1/2, passes: {high-primary: 1/2, low-secondary: 1/2}}
      - {id: high-secondary, weight: 0, passes: {low-primary: 1}, spending: pocock}
      - {id: low-secondary, weight: 0, passes: {high-primary: 1}, spending: pocock}
