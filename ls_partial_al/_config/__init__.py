"""Settings, presets, the schema, and the TOML files that hold them."""
