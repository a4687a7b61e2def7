"""How each column is read: its non-answers, its scale or levels, and what to ask.

Start at `codebook.read_codebook`. `scan` counts each column's values and draws a sample of rows.
`scales` gives each column an `Entry` from its own labels, which `categories`, `batteries`, `strays`
and `non_answers` revise from the other columns. `questions` words the doubts that remain, and
`scheme` turns cells into numbers. docs/reading.md gives the rules.

An *answer* is what a cell holds, its *value* is what `recode` makes of it, and its *score* is the
number that the model gets. A *gap* is an answer such as "Don't know", which counts as missing.
"""
