format: 2
kind: "run"
time: "2027-01-04T17:55:34.064Z"
parents:
- "1801bbfed44c11d1995778b8326fc7a285fb4390157eadd0658090fa976fdac9"
plan: "1801bbfed44c11d1995778b8326fc7a285fb4390157eadd0658090fa976fdac9"
stage: "study1"
command: "python one.py"
code:
  "one.py": "1c6c143db7ca0a523ffc4ee3c8767218327912e979a0edee4cf2aa90a16b1ac0.txt"
data:
  "one.data":
    sha256: "05329f5c6c1da5bb7919dc484ddc913e1942f8786903cae5e91b28d74e3b3afe"
    size: 45
results: "one.csv"
clean: false
commit: "f0d6d0964f3123ca13f6d58a44dbd97166f2e100"
other_sources:
  "two.py": "f9679ebb711af50e31addadcacbd6728c738d47f981f651c3f5308da48b7e61a"
versions:
  python: "3.11.7"
  "study-ledger": "0.1.0"
  platform: "Linux x86_64"
