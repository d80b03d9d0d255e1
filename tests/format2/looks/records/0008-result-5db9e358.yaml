format: 2
kind: "result"
time: "2027-01-04T17:55:33.855Z"
parents:
- "1415c220074a3945fd3662115f0ef944f276dec07b54eafa387fdd484f4500ad"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "given"
table:
  file: "b3cc17ef19f3c01b6499947fce1177cae38be24f9d8f4306fbbc0267f516e6f0.csv"
  rows: 3
data: {}
"n": 100
look: 2
