# Fits for tests/models and tests/diagnostics. Run from this folder: Rscript models.R
# trees, warpbreaks and mtcars come with R; the other tables are simulated here.
source("store.R")
library(splines)
library(statmod)
set.seed(3)
n <- 48
made <- data.frame(x = round(runif(n, 1, 3), 2), z = round(rnorm(n), 2),
                   g = factor(rep(c("a", "b", "c"), 16)), h = factor(rep(c("p", "q"), each = 24)),
                   w = sample(1:4, n, TRUE), e = round(runif(n, 1, 2), 2), n = sample(15:30, n, TRUE))
made <- within(made, {
  mu <- 3 + x + 0.2 * z + (g == "b") / 2
  size <- round(rgamma(48, 40, 40 / mu), 2)
  count <- rpois(48, 2 * mu)
  s <- rbinom(48, n, mu / 13)
  f <- n - s
  yes <- rbinom(48, 1, mu / 11)
  mu <- NULL
})
gaps <- made
gaps$x[c(2, 20)] <- NA
gaps$g[5] <- NA
gaps[7, c("size", "count", "s")] <- NA
gaps$w[9] <- NA
warpbreaks$tension <- factor(as.character(warpbreaks$tension))  # JSON keeps no order of levels
data <- list(made = made, gaps = gaps, few = made[c("size", "x", "z", "g")], trees = trees,
             warpbreaks = warpbreaks, cars = mtcars[c("mpg", "wt", "hp", "cyl", "am", "carb")])
shown <- c(1, 12, 30)  # the rows, among those used, whose own values are stored

fit_one <- function(formula, data, family, link, weights) {
  data$.w <- if (is.null(weights)) rep(1, nrow(data)) else data[[weights]]
  formula <- formula(terms(as.formula(formula), data = data[names(data) != ".w"]))
  family <- do.call(family, list(link = link))
  glm(formula, family, data, weights = .w)
}

describe <- function(formula, name, family, link, weights = NULL) {
  fit <- fit_one(formula, data[[name]], family, link, weights)
  stopifnot(fit$converged, !fit$boundary)
  known <- family %in% c("binomial", "poisson")
  new <- data[[name]][c(3, 28), ]
  for (column in intersect(c("x", "Girth", "wt"), names(new))) new[[column]] <- new[[column]] * 1.01
  at <- suppressWarnings(predict(fit, new, se.fit = TRUE))
  half <- qt(0.95, if (known) Inf else fit$df.residual) * at$se.fit
  ends <- fit$family$linkinv(cbind(at$fit - half, at$fit + half))
  steps <- quietly(anova(fit, test = if (known) "Chisq" else "F"))
  kinds <- c("response", "pearson", "deviance")
  rows <- lapply(c(sapply(kinds, function(k) residuals(fit, k), simplify = FALSE),
                   list(leverage = hatvalues(fit), cooks_distance = cooks.distance(fit))),
                 function(v) unname(v[shown]))
  list(formula = formula, data = name, family = family, link = link, weights = weights,
       n_obs = nobs(fit), resid_df = fit$df.residual, coef = unname(coef(fit)),
       se = unname(sqrt(diag(vcov(fit)))), p_value = unname(coef(summary(fit))[, 4]),
       deviance = deviance(fit), dispersion = summary(fit)$dispersion,
       loglik = as.numeric(logLik(fit)), aic = AIC(fit), rows = rows, eta = unname(at$fit),
       mean = unname(fit$family$linkinv(at$fit)), interval = unname(t(apply(ends, 1, sort))),
       anova = if (!is.null(steps)) list(resid_df = steps$`Resid. Df`,
         resid_deviance = steps$`Resid. Dev`, p_value = steps[[ncol(steps)]]))
}

fits <- list()
add <- function(formula, name, family, link, weights = NULL) {
  key <- paste(c(family, link, name, formula, weights), collapse = " | ")
  fits[[key]] <<- describe(formula, name, family, link, weights)
}
responses <- c(gaussian = "size", Gamma = "size", inverse.gaussian = "size", poisson = "count",
               binomial = "cbind(s, f)")
links <- c("identity", "log", "sqrt", "inverse", "1/mu^2")
for (family in names(responses)) {
  left <- paste(responses[[family]], "~")
  for (link in c(links, if (family == "binomial") c("logit", "probit", "cloglog"))) {
    add(paste(left, "x * h + z"), "made", family, link)
    add(paste(left, "0 + g + x + offset(e / 1000)"), "gaps", family, link, "w")
  }
  link <- get(family)()$link
  for (right in c("g / x", "h + z %in% h", "x + I(2 * x) + z", "ns(x, 2) + poly(z, 2)", "1"))
    add(paste(left, right), "made", family, link)
}
for (family in names(responses)[1:3]) {
  add("size ~ .", "few", family, get(family)()$link)
  add("Volume ~ log(Girth) + log(Height)", "trees", family, "log")
  add("mpg ~ wt + factor(cyl)", "cars", family, get(family)()$link, "carb")
}
add("log(Volume) ~ 0 + Girth + Height", "trees", "gaussian", "identity")
add("size ~ g:h", "made", "gaussian", "identity")
add("breaks ~ wool * tension", "warpbreaks", "poisson", "log")
add("breaks ~ .", "warpbreaks", "poisson", "sqrt")
add("count ~ x + offset(log(e)) + offset(log(n))", "made", "poisson", "log")
add("carb ~ log(hp)", "cars", "poisson", "identity")
for (link in c("logit", "probit", "cloglog")) add("am ~ wt", "cars", "binomial", link)
add("wool ~ breaks + tension", "warpbreaks", "binomial", "logit")
add("yes ~ x + g", "made", "binomial", "logit", "w")
add("I(s / n) ~ x + g", "made", "binomial", "probit", "n")
add("I(z > 0) ~ x", "made", "binomial", "logit")

linear <- lm(size ~ x * g + offset(e), made, weights = w)
intervals <- list(lm = unname(predict(linear, made[shown, ], interval = "prediction", level = 0.9,
                                      weights = made$w[shown])[, -1]))
quantile_residuals <- lapply(c(gamma = "Gamma", inverse_gaussian = "inverse.gaussian"), function(f) {
  fit <- fit_one("size ~ x + g", made, f, "log", "w")
  phi <- summary(fit)$dispersion / made$w
  mu <- fitted(fit)
  p <- if (f == "Gamma") pgamma(fit$y, 1 / phi, scale = mu * phi) else pinvgauss(fit$y, mu, dispersion = phi)
  unname(qnorm(p)[shown])
})
nested <- sapply(names(responses), function(family) {
  models <- lapply(paste(responses[[family]], "~", c("x", "poly(x, 2) + g", "poly(x, 2) * g + z")),
                   fit_one, made, family, "log", "w")
  test <- if (family %in% c("binomial", "poisson")) "Chisq" else "F"
  unname(as.matrix(do.call(anova, c(models, test = test))))
}, simplify = FALSE)

# R's own predict remembers only a term's outermost call. Wrapped in I(), it remembers nothing.
history <- sapply(c(
  "ns(x, 3)", "bs(x, 4)", "poly(x, 2)", "scale(x)", "I(scale(x))", "cos(scale(x))",
  "scale(scale(x))", "bs(scale(x), 3)", "ns(scale(x), 4)", "scale(poly(x, 2))",
  "scale(ns(x, 2))", "scale(bs(x))", "scale(2 * poly(x, 2))", "scale(I(x - min(x)))",
  "scale(log(x))", "scale(cbind(x, z))", "poly(x, z, degree = 2)",
  "I((x - mean(x)) / sqrt(var(x)))", "I((x - min(x))^2)", "poly(x - mean(x), 2)",
  "ns(x, 2) * g + I(z - mean(z))", "ns(x, knots = median(x))", "scale(x, center = min(x))"
), function(term) suppressWarnings({
  fit <- lm(reformulate(term, "size"), made)
  outermost <- unname(predict(fit, made[1:7, ]))
  attr(fit$terms, "predvars") <- NULL
  both <- model.matrix(reformulate(term), rbind(made, made[1:7, ]))
  list(outermost = outermost, naive = unname(predict(fit, made[1:7, ])),
       safe = as.vector(both[-(1:n), ] %*% lm.fit(both[1:n, ], made$size)$coefficients))
}), simplify = FALSE)
fit <- glm(count ~ ns(x, 3) + offset(log(e)), poisson, made, weights = w)
both <- model.matrix(~ ns(x, 3), rbind(made, made[1:7, ]))
step <- lm.wfit(both[1:n, ], fit$linear.predictors - fit$offset + fit$residuals, fit$weights)
safe_glm <- list(poisson = made$e[1:7] * exp(as.vector(both[-(1:n), ] %*% step$coefficients)))

store("models.json", digits = 10, list(
  data = data, fits = fits, intervals = intervals, quantile_residuals = quantile_residuals,
  nested = nested, history = history, safe_glm = safe_glm))
