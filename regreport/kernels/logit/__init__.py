"""Logistic and proportional-odds fits to rows in memory.

A *cut* lies between two neighbouring levels of the response, and the log odds of being above cut j
are `a[j] + x @ slopes`. The probability of level y is the product of three factors: that of being
above cut y - 1, that of being below cut y, and `1 - exp(a[y] - a[y - 1])`. So the likelihood is
that of yes/no *comparisons*, one or two for each row, and of a *gap* for each inner level.

`design` is (cuts + columns, comparisons). Each comparison is signed, so that it came out "yes".
"""
