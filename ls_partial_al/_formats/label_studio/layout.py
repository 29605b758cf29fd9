"""Where a task keeps what Label Studio has no field for."""

# In a task's and a region's `meta`, which Label Studio stores and exports untouched.
META_KEY = "ls_partial_al"
# The key of `Sentence.extra` for the names of the control and of the text's tag.
KEPT_KEY = "label_studio"
DEFAULT_TAGS = {"from_name": "label", "to_name": "text"}
# The label of a region of which nothing is known.
UNKNOWN_LABEL = "?"
# The keys of a span in `jsonl` that go into its region's `meta`.
SPAN_DETAILS = ("kind", "open", "confidence")
