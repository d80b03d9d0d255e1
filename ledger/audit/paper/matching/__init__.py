"""Which registered test each claim is about. `matcher` is the way in, and `ties` is what it gives."""
