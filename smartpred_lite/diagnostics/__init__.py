"""Checks on a fit: analysis of deviance, cross-validation, residual plots and the audit."""
