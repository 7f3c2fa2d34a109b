"""Finding the parts of a sample or a document that bear on a fact. It calls no model."""
