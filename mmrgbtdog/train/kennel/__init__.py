"""Training the kennel models: the cascade of `ssvm`, and the hourglass and ranker of `best`."""
