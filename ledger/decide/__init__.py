"""From a plan and its values to an outcome: amendments, gates, looks, filters, subsets and simulation."""
