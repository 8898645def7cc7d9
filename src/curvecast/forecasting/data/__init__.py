"""From frames to series on regular grids: calendars, seasons, cleaning and covariates."""
