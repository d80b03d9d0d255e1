format: 2
kind: "result"
time: "2027-01-04T17:55:33.566Z"
parents:
- "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "survival"
table:
  file: "3c18e07e4c9f8e20b836230115984a92dd61eced1fee9449736ccdba31bd0472.csv"
  rows: 3
data: {}
"n": 372
look: 1
