format: 2
kind: "result"
time: "2027-01-04T17:55:33.610Z"
parents:
- "84de0c4244a48c861e3577948cedb5bb7015fd7a71f454f05ac33378691952aa"
plan: "84ae683348eb60e8245d0083b5dbea9918cd05a03a8a602bd06e139e48ca5be6"
stage: "survival"
table:
  file: "ac56998316e9088404ad6655d36b7a4811dc56946f362c33ee144cb37c2491d6.csv"
  rows: 2
data: {}
"n": 470
look: 2
