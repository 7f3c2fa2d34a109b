"""The mathematics: arrays in, arrays out.

Throughout, the anchor has n facts, a reference has m, and there are R references.
"""
