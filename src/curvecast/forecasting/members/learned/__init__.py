"""The member that learns across the panel, from origins at every phase."""
