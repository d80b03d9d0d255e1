"""An analysis's command and files, in the form in which a record may hold them."""
