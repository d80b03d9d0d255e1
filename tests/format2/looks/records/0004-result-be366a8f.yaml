format: 2
kind: "result"
time: "2027-01-04T17:55:33.656Z"
parents:
- "a24611df1801e07b67727b944bac14bae50e24e984d04570185cb7d420a8add3"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "survival"
table:
  file: "160e827c2263c3f169c158ad5559ee622b0a8f05ff2d68e5239eaa1b68b4409a.csv"
  rows: 3
data: {}
"n": 520
look: 3
