"""Classification along pursued directions."""
