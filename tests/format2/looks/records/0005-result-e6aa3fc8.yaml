format: 2
kind: "result"
time: "2027-01-04T17:55:33.703Z"
parents:
- "be366a8f6848a014468c314c3e0928ef681566d46216b7105b39e366f53ec1c9"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "peto"
table:
  file: "ef1ef5c61e1229918cd303b951506c8f9bd1398332d802bdd393f694ea083853.csv"
  rows: 4
data: {}
"n": 104
look: 1
