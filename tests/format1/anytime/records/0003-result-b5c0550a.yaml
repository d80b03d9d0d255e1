format: 1
kind: "result"
time: "2027-01-02T11:37:05.945Z"
parents:
- "e75736febcea50aa7ce59e0f2641e3a701eb82bfe0ec943134d65ea6a323307c"
plan: "65a6a8bff3b6712c1d98c747c0cf56d02312ada25d15cbbe131152af0bf36752"
table:
  file: "e3730725501a5e53b72f8d694ad8cf3701df774b78bb21620316ec20d872b4b1.csv"
  rows: 4
data: {}
look: 2
