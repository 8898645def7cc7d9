"""Files: tables, spectra, series and saved models."""
