"""`pens.html`, on which a person draws the pens in a camera's picture and saves `pens.json`."""
