"""A pure function from a snapshot, the settings and what is known so far to a plan. It begins in `planner`."""
