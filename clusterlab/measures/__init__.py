"""Distances and scores on checked input of any size. A learner can skip this folder."""
