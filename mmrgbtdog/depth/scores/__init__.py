"""Scoring the results of `mmrgbtdog kennel`, built on `evaluate.kennel`."""
