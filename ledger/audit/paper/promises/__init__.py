"""A paper against a plan or a registry's record, with no ledger to give the true values."""
