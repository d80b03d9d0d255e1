"""Work on long columns of ids and numbers, which every later layer shares."""
