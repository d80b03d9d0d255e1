format: 1
kind: "result"
time: "2027-01-02T11:37:06.259Z"
parents:
- "c93170e6b405b1a7ff806b0a3460ed4f9de1ecf502a12673d923fa2cfaa3c7d5"
plan: "c93170e6b405b1a7ff806b0a3460ed4f9de1ecf502a12673d923fa2cfaa3c7d5"
table:
  file: "e872ce31afba76d06d0deccf3c301894677b9f0f55cd053bed32a86a80b50b09.parquet"
  rows: 10001
  ids:
    "c7c6d948d06f92d4d11ad417bc8be7acf4324a81e707e30c62c7a218275166b5.parquet": 0
data: {}
through: "2020-01-31"
