format: 1
kind: "result"
time: "2027-01-02T11:37:05.763Z"
parents:
- "0cab2418f249fd27307b48c6dcf14db28ccddd85f987edbdc815aaf10e4845cd"
plan: "770f894bfd03f6cbfdc89e8f157db2f5676e311c9881fe9e2d2dd6b0e93ccf62"
table:
  file: "04d5e7bf1e8557b26e4427f734d9a1e67947f21843f1fcc08a5a94593a77e5da.csv"
  rows: 4
data: {}
"n": 590
look: 2
