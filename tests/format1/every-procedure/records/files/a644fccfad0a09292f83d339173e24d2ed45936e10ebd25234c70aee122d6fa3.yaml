salt: "cf91e640c7a7976c514b19becc5b080c"
authors:
- "The study-ledger contributors"
