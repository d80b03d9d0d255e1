"""ClinicalTrials.gov and OSF records: a draft plan from one, or the results that it posts."""
