format: 2
kind: "result"
time: "2027-01-04T17:55:34.561Z"
parents:
- "9cd1e8ce759bda8b51429d6cb74c2c4bf31e3719de88dfc2aa4f691edd1ca6db"
plan: "0e4f5954513d865c9602517a7ee983a76cb9018624aae09dca1e0687963dd3a3"
run: "9cd1e8ce759bda8b51429d6cb74c2c4bf31e3719de88dfc2aa4f691edd1ca6db"
table:
  file: "bf6f15d78042f2299ff5566d6174c3bfc546d5c7bcea61aa1566af796708f3a4.csv"
  rows: 5
  source:
    sha256: "aa8909f567d4ee26b886106394c4b92d012e328a75ceadabdeae81344d5b8857"
    size: 158
data: {}
"n": 100
look: 1
reason: "The look came a month late"
