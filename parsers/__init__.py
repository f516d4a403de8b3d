"""Trees from sentences. Needs only torch, numpy, numba and safetensors."""
