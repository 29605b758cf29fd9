"""Where spans and links keep the parts of an annotation that are not labels."""

# The key of a span's and a link's `extra`, for an object with the two keys below.
KEPT_KEY = "brat"
# Attributes, normalisations and notes, each as its letter and the text before and after the id.
NOTES = "notes"
# On the later pieces of a discontinuous span: the id of its first.
PART_OF = "part_of"
