"""Training, the model file, and what a model says of each case."""
