"""Rehearsing the members, weighing them, and the spread of their errors."""
