format: 1
kind: "plan"
time: "2027-01-02T11:37:06.003Z"
parents: []
content:
  title: "A long family"
  prior_data: "none"
  stopping:
    rule: "date"
    until: "2020-01-31"
  analysis:
    code: []
    data: []
  columns: {}
  families:
  - id: "metrics"
    criterion: "fdr"
    level: 0.05
    procedure: "by"
    dependence: "independent"
    options: {}
    hypotheses:
      file: "ids.txt"
  exploratory: []
  notes: {}
lists:
  metrics:
    file: "c7c6d948d06f92d4d11ad417bc8be7acf4324a81e707e30c62c7a218275166b5.parquet"
    rows: 10001
    source:
      sha256: "6a25b3bee12808291cfa65daf5dd9d32ee203cc6a7ee041a5f3d719d5b777a0c"
      size: 58896
code: {}
nonce: "114010a3e32ae4fecc1269c71f6c833d"
