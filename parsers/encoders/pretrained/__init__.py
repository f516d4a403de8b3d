"""Hugging Face encoders, and the files that keep their vectors."""
