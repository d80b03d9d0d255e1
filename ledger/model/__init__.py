"""Plan, record, table and verdict types. `schemas/` is generated from them."""
