"""What the report says, one section a module."""
