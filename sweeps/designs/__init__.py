"""How a study deals its data, and what that lets its findings say. One file per design."""
