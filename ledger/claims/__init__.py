"""What a manuscript says about tests. Nothing here knows what the ledger recorded. `reading` is the way in."""
