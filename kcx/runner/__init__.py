"""From a config to a plan of trials, their execution and their store."""
