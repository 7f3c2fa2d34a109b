"""A result for people to read: in a terminal, in a notebook, or on a web page.

`overview` decides how far to trust each fact, and `wording` holds the phrases. `terminal`,
`notebook` and the playground all build on those two, so that they agree.
"""
