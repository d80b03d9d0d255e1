format: 2
kind: "run"
time: "2027-01-04T17:55:31.647Z"
parents:
- "6c7fa56dec5ffa573548bb9c6004bd0221494329ccebc1d1858293cf1effdbb1"
plan: "6c7fa56dec5ffa573548bb9c6004bd0221494329ccebc1d1858293cf1effdbb1"
command: "python analysis/fit.py"
code:
  "analysis/fit.py": "4f852566115ba651f76ca7402e1384fceb15eea8d5b52e8176ababce3c5cf242.txt"
  "genes.txt": "615a245530c6be6bc47b91aea91ee0c614f624281bbc84a13a1f34f3144d05ad.txt"
data:
  data:
    sha256: "a3753dcd351611397550c4cab1ae8488b6c75b1bb4af703070c06b9f138bedf6"
    size: 4282
results:
  doses: "tests.csv"
  treated: "treated.csv"
  knockout: "knockout.csv"
  stepdown: "tests.csv"
  pairs: "tests.csv"
  resampled: "tests.csv"
  permuted: "tests.csv"
  sharpened: "tests.csv"
  joint: "tests.csv"
  bayes: "tests.csv"
  safety: "tests.csv"
  elsewhere: "tests.csv"
  first: "tests.csv"
  second: "tests.csv"
  third: "tests.csv"
draws:
  resampled: "statistics.csv"
  permuted: "p-values.csv"
clean: true
commit: "97f31fda1b7a51091d56ae3db72c9ddf9428a66a"
other_sources:
  "plots.py": "492f2a01c70abe49ec6f9eecee4d92f48f50b6bfb3a384a219c097edd70d5081"
environment:
  "packages.txt": "3f38c937aab80f41d8286d8cb93c82d03d1508cbe2fa21865f0e8e1e36210c54.txt"
versions:
  python: "3.11.7"
  "study-ledger": "0.1.0"
  platform: "Linux x86_64"
