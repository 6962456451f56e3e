"""From a design matrix to a fit, its predictions and its predictive distribution.

`linear` holds `lm` and `glm`, and is the place to start. It builds on `estimates` and on `fit`,
which every model shares; the arithmetic is in `irls` and `least_squares`. `predictive` answers
questions about new observations, from one of the shapes in `distributions` and `mixtures`.

The Bayesian models are in `bayes` and `multinomial`. They share `posterior`, and draw with
`samplers`.
"""
