"""Files and streams: finding, opening, decoding and writing them, whatever their format."""
