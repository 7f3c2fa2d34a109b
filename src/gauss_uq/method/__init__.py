"""The mathematics: arrays in, arrays out.

The *anchor* is the answer being scored, and has n facts. A *reference* is another answer to the
same question, and has m facts; there are R references. An embedding has d dimensions.

"The paper" is the appendix of "GAUSS: Graph-Assisted Uncertainty Quantification Using Structure and
Semantics for Long-Form Generation in LLMs". docs/method.md says which choices are ours.
"""
