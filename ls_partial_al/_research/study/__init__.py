"""The second paper (Ning et al., 2019): complete or partial annotation, at equal budgets."""
