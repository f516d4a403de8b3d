"""The feed-forward network of `transition` and `graph`, with its gradients written out."""
