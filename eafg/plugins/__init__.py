"""Loading the components that a run names, bundled or a user's own: models, gates, detectors and actions."""
