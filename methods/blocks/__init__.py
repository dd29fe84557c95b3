"""Public building blocks: distances, kernels, vocabularies, embeddings and solvers."""
