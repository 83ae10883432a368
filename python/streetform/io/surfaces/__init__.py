"""City models and labelled meshes, from which surface priors are learned."""
