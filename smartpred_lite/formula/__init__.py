"""From a formula and a table to a design matrix, and what the matrix remembers.

Read in this order:

- `training` reads the formula (`algebra`, `expression`) and the columns that it uses (`table`,
  `columns`);
- `variable` works out each variable, as a tree of `parts`, and keeps what it learned (`memory`,
  `caller`);
- `probe` tests the variables that cannot be vouched for;
- `design` lays the variables out as columns (`coding`), for the training rows or for new ones.
"""
