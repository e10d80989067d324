"""Plumbing: checks of input, files, memory and progress. A learner can skip this folder."""
