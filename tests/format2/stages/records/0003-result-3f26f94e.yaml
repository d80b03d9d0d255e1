format: 2
kind: "result"
time: "2027-01-04T17:55:34.115Z"
parents:
- "724331b07d619627ec5a5c110d58e5a8dccb5ac33dfa044fe3a9e4aaffa98361"
plan: "1801bbfed44c11d1995778b8326fc7a285fb4390157eadd0658090fa976fdac9"
stage: "study1"
run: "724331b07d619627ec5a5c110d58e5a8dccb5ac33dfa044fe3a9e4aaffa98361"
table:
  file: "dde66851064918912917aedbd9f9d5b4ed7055292aa927e4b448db5260834675.csv"
  rows: 1
  source:
    sha256: "05329f5c6c1da5bb7919dc484ddc913e1942f8786903cae5e91b28d74e3b3afe"
    size: 45
estimands:
  effect:
    statistic: "t"
data: {}
"n": 120
