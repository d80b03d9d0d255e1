"""One module for each verb, or for a few that belong together. `Study` imports each only when it is called."""
