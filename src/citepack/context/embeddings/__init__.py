"""The optional part that matches a task to code by meaning. Only it needs a model."""
