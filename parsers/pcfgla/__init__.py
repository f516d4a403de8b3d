"""A PCFG with latent annotations, after Petrov et al. (2006) and Petrov and Klein (2007)."""
