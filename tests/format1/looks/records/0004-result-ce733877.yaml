format: 1
kind: "result"
time: "2027-01-02T11:37:05.810Z"
parents:
- "9b7ba62139801d858e93408522d5760e6a24b2b32e68ec35882834679ae3f7f2"
plan: "770f894bfd03f6cbfdc89e8f157db2f5676e311c9881fe9e2d2dd6b0e93ccf62"
table:
  file: "90e3bad0b13d2c6cb078040cb49b312dafc3b221367c4e8db7a0cfa2f440cd49.csv"
  rows: 4
data: {}
"n": 910
look: 3
