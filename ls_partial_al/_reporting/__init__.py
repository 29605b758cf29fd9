"""How good the corpus is: the audit, the review of answers, and the data card."""
