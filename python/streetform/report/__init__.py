"""Pages and pictures of models, junctions and priors."""
