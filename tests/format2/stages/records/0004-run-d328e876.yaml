format: 2
kind: "run"
time: "2027-01-04T17:55:34.164Z"
parents:
- "3f26f94eca5b75065b0dccf8100c9be705efdd4aa01b51960fd89aeb4e49b335"
plan: "1801bbfed44c11d1995778b8326fc7a285fb4390157eadd0658090fa976fdac9"
stage: "study2"
command: "python two.py"
code:
  "two.py": "f9679ebb711af50e31addadcacbd6728c738d47f981f651c3f5308da48b7e61a.txt"
data:
  "two.data":
    sha256: "6126e754958c6cb25666d671e8bf54f7bff3f2f0b8eeec21f29a106c6c676200"
    size: 23
results: "two.csv"
clean: false
commit: "6c0dde30bd2dd59eb7e3c92df57279dc80e64e0a"
other_sources:
  "one.py": "1c6c143db7ca0a523ffc4ee3c8767218327912e979a0edee4cf2aa90a16b1ac0"
versions:
  python: "3.11.7"
  "study-ledger": "0.1.0"
  platform: "Linux x86_64"
