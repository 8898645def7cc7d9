"""The methods that the automatic forecaster combines."""
