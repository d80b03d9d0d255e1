"""A paper's numbers against one another. This needs neither a plan nor a ledger."""
