"""Reading masks and outline files into regions."""
