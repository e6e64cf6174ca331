"""The use cases that every interface calls. Each has a typed request, a result and an effect."""
