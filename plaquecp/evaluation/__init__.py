"""How well models do on patients that they have not seen, and how well readers agree."""
