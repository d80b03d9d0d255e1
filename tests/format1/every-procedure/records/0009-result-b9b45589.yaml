format: 1
kind: "result"
time: "2027-01-02T11:37:05.317Z"
parents:
- "003ef7d7aec18f87243354539b66a3854d107e23802bd576ee40d3da9dd2a250"
plan: "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
table:
  file: "8faa0dda72ea8f634c9f19fd8f9acf28dee92ba97a22c5df442a70c47ba4c204.csv"
  rows: 1
data:
  "data.csv":
    sha256: "f1ad8c84c16dcce1d4725d46c6dfabdf8996c2090c259e253ae8e0287185d327"
    size: 20513
"n": 200
