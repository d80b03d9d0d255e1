"""Plain text: CSV and its kin, the printouts of programs, and papers with tables typed in them."""
