"""Labels made by models, for training on photos that people have not labelled fully."""
