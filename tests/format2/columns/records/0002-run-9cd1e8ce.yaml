format: 2
kind: "run"
time: "2027-01-04T17:55:34.496Z"
parents:
- "0e4f5954513d865c9602517a7ee983a76cb9018624aae09dca1e0687963dd3a3"
plan: "0e4f5954513d865c9602517a7ee983a76cb9018624aae09dca1e0687963dd3a3"
command: "python fit.py"
seed: 7
look: 1
code:
  "fit.py": "de81d6113511e8c5514464011d1a22f561ca115b8693b3d52f57f590d819a606.txt"
data:
  "look.data":
    sha256: "aa8909f567d4ee26b886106394c4b92d012e328a75ceadabdeae81344d5b8857"
    size: 158
results: "out.csv"
clean: false
commit: "8e28ae170e081a3271b1f135b5088f2c9e2e0e83"
other_sources: {}
versions:
  python: "3.11.7"
  "study-ledger": "0.1.0"
  platform: "Linux x86_64"
