"""Which sentences to read and which parts to ask about, from marginals alone."""
