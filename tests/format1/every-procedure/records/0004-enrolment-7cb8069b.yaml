format: 1
kind: "enrolment"
time: "2027-01-02T11:37:04.781Z"
parents:
- "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
plan: "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
family: "lord"
ids:
- "later"
