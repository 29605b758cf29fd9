"""The user's own project of whole documents, which we read and pre-fill but never change."""
