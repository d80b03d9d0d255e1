"""A paper's claims against the tests that they are tied to. Each module asks one question of them."""
