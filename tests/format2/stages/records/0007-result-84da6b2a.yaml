format: 2
kind: "result"
time: "2027-01-04T17:55:34.303Z"
parents:
- "f0273dcdb40b6ab1139100f4fef38cc388ae6f4d84667362c4224e140193d379"
plan: "f0273dcdb40b6ab1139100f4fef38cc388ae6f4d84667362c4224e140193d379"
stage: "replication"
table:
  file: "a5aeda96a3591050fbdc7c0b21d6d85cfe414fca77ea79aae1c27efce617621b.csv"
  rows: 1
data: {}
"n": 400
