"""Documents, labels and the work of the teams that label them."""
