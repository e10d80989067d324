"""The two estimators and their search for better optima. A learner can skip this folder."""
