"""What the rooms hand to each other: frozen dataclasses, and their JSON form."""
