"""Tables, figures and CSV files apart from what they say."""
