"""The claims of tables. `tables` is the way in."""
