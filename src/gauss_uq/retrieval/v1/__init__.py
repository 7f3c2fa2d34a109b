"""The retrieval of scoring version 1. A change here moves the scores of stored calibrations."""
