"""Logistic and proportional-odds models. The first is the second with two levels."""
