format: 2
kind: "result"
time: "2027-01-04T17:55:33.751Z"
parents:
- "e6aa3fc82b1081a7a8801f3202175467b54d3378ebf9f7d9a24bcf676415028a"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "peto"
table:
  file: "76d29c021c2247097b915d28a7e18700d3a576c81d948386658b4047e50deffd.csv"
  rows: 4
data: {}
"n": 200
look: 2
