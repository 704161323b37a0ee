"""The RGBT-Dog paper's experiments: scoring trained models, and its figures to set beside ours."""
