format: 2
kind: "result"
time: "2027-01-04T17:55:33.802Z"
parents:
- "b9a592310518888ce84001c64f34c29748e31f9bc3579edaf3c456c4f55dd70e"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "given"
table:
  file: "f0694b6acec36944b1e89ca207f80dea5898486e2ae5eb9b62f5fa1382db294b.csv"
  rows: 3
data: {}
"n": 50
look: 1
