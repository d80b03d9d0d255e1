"""What is written of a verdict: a letter, the open questions, and the marked-up paper."""
