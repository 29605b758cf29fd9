"""The model, its losses and its training. Nothing here knows which task it learns."""
