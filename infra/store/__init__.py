"""What lies under `--out`, in a folder or a bucket."""
