format: 1
kind: "result"
time: "2027-01-02T11:37:05.899Z"
parents:
- "65a6a8bff3b6712c1d98c747c0cf56d02312ada25d15cbbe131152af0bf36752"
plan: "65a6a8bff3b6712c1d98c747c0cf56d02312ada25d15cbbe131152af0bf36752"
table:
  file: "2c0a203ab30f0bcf3a2a78ba2ba72351bab6b06a780a02b4b975459a35fe8fd5.csv"
  rows: 4
data: {}
look: 1
