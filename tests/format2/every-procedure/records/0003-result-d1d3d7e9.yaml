format: 2
kind: "result"
time: "2027-01-04T17:55:33.165Z"
parents:
- "87470b3f1c93381ed3a45cdc4bd13d2c23b786c4bd184d3c66ab5469a442d2c7"
plan: "6c7fa56dec5ffa573548bb9c6004bd0221494329ccebc1d1858293cf1effdbb1"
run: "87470b3f1c93381ed3a45cdc4bd13d2c23b786c4bd184d3c66ab5469a442d2c7"
table:
  file: "8f1d99a213cdc480af55a6a4b8bbce3a1732492eb12f1fb53697fa0990d71b74.csv"
  rows: 36
draws:
  resampled:
    file: "45d37d70582c1388ea1e459cbaef3680ef1d4b1e297e0b2d748d443a601ad982.csv"
    rows: 99
  permuted:
    file: "49b4bf5440dfec264d1214661e4ba79c7a1a6dc8947a3457498ac18f56c2c55e.csv"
    rows: 99
estimands:
  doses:
    statistic: "t"
  treated:
    measure: "log2 fold change"
  knockout:
    measure: "hazard ratio"
    confidence: 0.95
  stepdown:
    statistic: "t"
  pairs:
    statistic: "t"
  resampled:
    statistic: "t"
  permuted:
    statistic: "t"
  sharpened:
    statistic: "t"
  joint:
    statistic: "t"
  bayes:
    statistic: "t"
  safety:
    statistic: "t"
  elsewhere:
    statistic: "t"
  first:
    statistic: "t"
  second:
    statistic: "t"
  third:
    statistic: "t"
data: {}
"n": 196
