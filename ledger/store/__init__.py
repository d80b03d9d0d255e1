"""Records on disk and in git: reading, appending, history, bundles and witnesses."""
