"""How right a kennel model is, and the tables that say so."""
