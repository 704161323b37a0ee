"""Several dogs and nights side by side. Start at `make.compare_results`."""
