format: 1
kind: "run"
time: "2027-01-02T11:37:04.950Z"
parents:
- "a7c00d172e799acfc31d27c43529edf88142a1b6e9220dcf2a75fdc0c0dfda19"
plan: "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
command: "python analysis.py"
seed: 1
code:
  "analysis.py": "2ea84f4e5e8970811f56245689b1b29d7d0e83a5ed5e67d908f0b50120125fcb.txt"
data:
  "data.csv":
    sha256: "f1ad8c84c16dcce1d4725d46c6dfabdf8996c2090c259e253ae8e0287185d327"
    size: 20513
results: "results.csv"
versions:
  "study-ledger": "0.1.0"
  python: "3.11.7"
  platform: "Linux x86_64"
