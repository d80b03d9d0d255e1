format: 1
kind: "deviation"
time: "2027-01-02T11:37:05.586Z"
parents:
- "2dcd693c74660a69a3ec8ad9133cc1d4284c26420ff3699170a7501c937102ae"
- "1de7a9f33e27f792a051ad577b562ac5d7c4ed5d378f012a3e17181d80f8f519"
plan: "f912cc20d40d341fa9c1b26c65d326b0c8624236c22d43aef0f2e9dd3ab9e18e"
reason: "One site closed"
about: []
