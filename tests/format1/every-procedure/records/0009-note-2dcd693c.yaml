format: 1
kind: "note"
time: "2027-01-02T11:37:05.256Z"
parents:
- "003ef7d7aec18f87243354539b66a3854d107e23802bd576ee40d3da9dd2a250"
plan: "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
text: "From a second clone"
