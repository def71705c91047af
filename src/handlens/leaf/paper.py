"""Azim, Islam, Rahman and Jahan (2021), TELKOMNIKA 19(2):463-470."""

#: Each method's published accuracy and weighted F1 on the UCI photos, with 20% held out.
PUBLISHED = {"azim-xgboost": (0.8658, 0.87), "azim-svm": (0.8167, 0.82)}
