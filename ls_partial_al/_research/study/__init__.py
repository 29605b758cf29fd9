"""Compares complete with partial annotation, at equal budgets.

After Ning, He, Fan and Roth (2019), "Partial Or Complete, That Is The Question".
"""
