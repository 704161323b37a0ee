"""The formulas of the metrics, which losses and quality scores use as well as `evaluate`."""
