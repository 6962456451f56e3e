# Columns for tests/formula. Run from this folder: Rscript formulas.R
source("store.R")
library(splines)
set.seed(1)
old <- data.frame(x = round(runif(14, 1, 9), 2), z = round(rnorm(14), 2), u = round(rexp(14), 2),
                  tied = c(1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 4, 6, 7, 9),
                  floor = c(0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 9))
old$year <- 2000 + old$x
new <- data.frame(x = c(-3, min(old$x), 4.4, max(old$x), 15), z = c(-4, 0, 0.3, 1, 5),
                  u = c(0, 1, 2, 0.5, 9), tied = c(0, 1, 3, 9, 11), floor = c(0, 0.5, 3, 9, 11))
new$year <- 2000 + new$x

bases <- sapply(c(
  "bs(x)", "bs(x, 5)", "bs(x, df = 6, intercept = TRUE)", "bs(x, df = 3, degree = 1)",
  "bs(x, df = 4, degree = 2)", "bs(x, df = 6, degree = 5)", "bs(x, knots = c(6, 3))",
  "bs(x, knots = c(4, 4))", "bs(x, df = 5, Boundary.knots = c(0, 10))",
  "bs(x, df = 5, Boundary.knots = c(3, 8))", "bs(x, knots = 5, Boundary.knots = c(10, 0))",
  "bs(x, df = 9, knots = 5)", "bs(tied, df = 5)", "bs(tied, df = 6)", "bs(floor, df = 5)",
  "bs(year, df = 5)",
  "ns(x)", "ns(x, 1)", "ns(x, 2)", "ns(x, df = 5)", "ns(x, df = 4, intercept = TRUE)",
  "ns(x, intercept = TRUE)", "ns(x, knots = c(6, 3))", "ns(x, knots = c(4, 4))",
  "ns(x, df = 3, Boundary.knots = c(0, 10))", "ns(x, df = 3, Boundary.knots = c(3, 8))",
  "ns(tied, 3)", "ns(tied, 4)", "ns(floor, 3)", "ns(year, 3)",
  "poly(x)", "poly(x, 2)", "poly(x, degree = 6)", "poly(x, 3, raw = TRUE)", "poly(tied, 4)",
  "poly(year, 3)", "poly(x, z, degree = 2)", "poly(x, z, degree = 3)", "poly(cbind(x, z), 2)",
  "poly(x, z, u, degree = 2)", "poly(x, z, degree = 2, raw = TRUE)",
  "scale(x)", "scale(x, center = FALSE)", "scale(x, scale = FALSE)", "scale(x, center = 2, scale = 3)",
  "scale(x, center = 2)", "scale(cbind(x, z))",
  "scale(cbind(x, z), center = c(1, 2), scale = c(3, 4))", "scale(year)"
), function(term) suppressWarnings({
  frame <- model.frame(reformulate(term), old)
  again <- model.frame(terms(frame), new)
  plain <- function(m) matrix(as.numeric(m), NROW(m))
  list(old = plain(frame[[1]])[c(1, 2, 7, 14), , drop = FALSE], new = plain(again[[1]]))
}), simplify = FALSE)

crossed <- expand.grid(g = c("a", "b", "c"), h = c("p", "q"), k = c("s", "t"), copy = 1:3)[1:3]
crossed <- cbind(crossed, x = round(rnorm(36), 1), z = round(runif(36, 1, 5), 1),
                 y = round(rnorm(36), 1))
crossed$flag <- crossed$x + crossed$y > 0
# Each column is stored as one number: its product with some irregular multipliers.
coding <- sapply(c(
  "1", "x", "g", "0 + g", "g - 1", "-1 + x", "0 + x + g", "0 + g + h", "g + h", "g * h", "g:h",
  "0 + g:h", "0 + g * h", "h + g:h", "g + g:h", "g / h", "g / x", "g / h / k", "(g + h) / x",
  "g / (x + z)", "x %in% g", "g + h %in% g", "g + x %in% g", "g * x %in% h", "(x + z) %in% g",
  "g / x %in% h", "x:g", "0 + x:g", "x + x:g", "0 + x:g + h", "x * g", "x * z", "g * h * k",
  "g * h * x", "g:h:k", "x:g:h", "g:h + g:k", "x:z + x:z:g", "x:z + x:g", "g:x + h:x",
  "(g + h + x)^2", "(g + h + k)^3 - g:h:k", "(x + z + g + h)^2", "(g + h) * (x + z)",
  "(g + h):(x + z)", "g * h - g", "x * g - x", "g:x + x + g", "x + x", "x:x", "x + z - z",
  "x - 1 + 1", "x + 0", "x - 0", "1 + x - (1)", ".", ". - x", ". - 1", ". + x:g", "g * (. - g - h - k)",
  "flag", "0 + flag", "flag * x", "I(x > 0)", "I(x > 0):z", "poly(x, 2) * g", "g:poly(x, 2)",
  "poly(x, 2):ns(z, 2)", "log(z) * h", "factor(round(z))", "relevel(g, 'c')",
  "factor(g, levels = c('b', 'c', 'a'))", "x + offset(z)", "cbind(x, z)"
), function(terms) {
  x <- model.matrix(as.formula(paste("y ~", terms)), crossed)
  I(as.vector(sqrt(1:36) %*% x))
}, simplify = FALSE)

vocabulary <- sapply(c(
  "log(x)", "log(x, 2)", "log(x, base = 10)", "log2(x)", "log10(x)", "log1p(x)", "exp(z)",
  "expm1(z)", "sqrt(x)", "abs(z)", "sin(pi * x)", "cos(x)", "tan(z)", "sinh(z)", "cosh(z)",
  "tanh(z)", "asin(x / 10)", "acos(x / 10)", "atan(z)", "floor(3 * z)", "ceiling(3 * z)",
  "trunc(3 * z)", "sign(z)", "round(x)", "round(tied / 2)", "round(sqrt(x), 2)",
  "round(100 * x, digits = -1)", "pmin(x, 5)", "pmax(z, 0)", "pmax(x, tied)", "pmin(x, tied, 4)",
  "pmax(z, u, 0.5)", "ifelse(z > 0, x, -x)", "ifelse((z > 0) & (x < 6), 1, 2)",
  "ifelse((z > 0) | (x < 3), 1, 2)", "as.numeric(z > 0)", "pmin(x, tied, u)",
  "x - mean(x)", "x - mean(x, na.rm = TRUE)", "x - median(x)", "x / var(x)", "x / sd(x)",
  "x - min(x)", "x - max(x, tied)", "x - min(x, 0)", "x / sum(x)", "x / length(x)", "x / IQR(x)",
  "x / mad(x)", "x - quantile(x, 0.3)", "x - quantile(x, probs = 0.9)", "x / diff(range(x))",
  "x - mean(z > 0)", "x / sum(z > 0)", "x^2 + z", "-x^2", "2^-z", "x^1/2", "x^(1/2)", "2^z^2",
  "2 * x^2 / 3", "tied^-1", "(z > 0) + (x > 5)", "(z > 0) - (x > 5)", "x * (z > 0)",
  "x * TRUE", "pmin(x, Inf)"
), function(term) unname(eval(str2lang(term), old))[c(1, 2, 5, 7, 12, 14)], simplify = FALSE)

store("formulas.json", digits = 14, list(
  data = list(old = old, new = new, crossed = crossed),
  bases = bases, coding = coding, vocabulary = vocabulary))
