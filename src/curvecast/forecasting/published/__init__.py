"""Forecasting as the papers do: regression of each next value on the curve before it."""
