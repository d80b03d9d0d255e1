format: 1
kind: "result"
time: "2027-01-02T11:37:05.723Z"
parents:
- "770f894bfd03f6cbfdc89e8f157db2f5676e311c9881fe9e2d2dd6b0e93ccf62"
plan: "770f894bfd03f6cbfdc89e8f157db2f5676e311c9881fe9e2d2dd6b0e93ccf62"
table:
  file: "9341f6ad27634d3beff56524468e6ce4a65df6583e3a27489fd570a619b900e9.csv"
  rows: 4
data: {}
"n": 312
look: 1
