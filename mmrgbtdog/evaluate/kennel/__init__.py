"""How right a kennel model is, and how real the simulated sensor."""
