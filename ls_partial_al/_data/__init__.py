"""The records that the packages hand to each other: frozen dataclasses, and their JSON form."""
