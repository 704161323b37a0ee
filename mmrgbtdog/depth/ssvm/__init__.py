"""The paper's detector: sources of candidates, and the structural SVM that chooses among them."""
