# Reference posteriors for tests/models/test_bayes.py. Run from this folder: Rscript bayes.R
suppressMessages({library(MCMCpack); library(nnet); library(jsonlite)})
students <- read.csv("../../data/cgpa_synthetic.csv")

describe <- function(draws) {
  list(quantiles = t(apply(draws, 2, quantile, c(0.05, 0.5, 0.95), names = FALSE)),
       sd = unname(apply(draws, 2, sd)), ess = unname(effectiveSize(draws)))
}

priors <- list(
  scalar = list(b0 = 0.2, B0 = 25, c0 = 6, d0 = 3),
  vector = list(b0 = c(1, 0.2, 0, 0), B0 = c(4, 100, 0, 1e7), c0 = 0.001, d0 = 0.001),
  matrix = list(b0 = c(0, 1, 0.001, 0), c0 = 2, d0 = 1,
                B0 = rbind(c(10, 8, 0, 0), c(8, 40, 0, 0), c(0, 0, 2e6, -1e6), c(0, 0, -1e6, 4e6)))
)
regress <- lapply(priors, function(prior) {
  draws <- do.call(MCMCregress, c(list(cgpa ~ hgpa * sat, students, mcmc = 4e5, seed = 1), prior))
  c(list(prior = prior), describe(draws))
})

tobit <- lapply(list(
  half = list(lower = 2, upper = 4, B0 = 0),
  five_sixths = list(lower = 2.6, upper = 4, B0 = 0),
  both_ends = list(lower = 1.7, upper = 2.3, B0 = 0),
  informative = list(lower = 2.3, upper = 4, B0 = 4)
), function(case) {
  seen <- transform(students, cgpa = pmin(pmax(cgpa, case$lower), case$upper))
  draws <- MCMCtobit(cgpa ~ hgpa * sat, seen, below = case$lower, above = case$upper,
                     B0 = case$B0, burnin = 2e4, mcmc = 2e6, thin = 10, seed = 1)
  c(list(arguments = case), describe(draws))
})

# A large table made without random numbers, so that the test can make the same one.
spread <- function(step) ((1:3000) * step) %% 1
large <- data.frame(hgpa = 4 * spread(sqrt(2)), sat = 400 + 1200 * spread(sqrt(3)))
score <- 0.6 * large$hgpa + 0.002 * large$sat + qlogis(spread(sqrt(5)))
large$grade <- findInterval(score, c(2, 3.2, 4.5))
fit <- multinom(grade ~ hgpa + sat, large, Hess = TRUE, trace = FALSE, reltol = 1e-14, maxit = 1000)
new <- data.frame(hgpa = c(0.33, 2, 3.8), sat = c(756, 1000, 1500))
# summary() inverts the Hessian with a tolerance that is too coarse for unscaled sat.
se <- matrix(sqrt(diag(solve(fit$Hessian))), nrow = 3, byrow = TRUE)
multinomial <- list(coef = unname(coef(fit)), se = se,
                    new = as.list(new), probabilities = unname(predict(fit, new, "probs")))

write_json(list(regress = regress, tobit = tobit, multinomial = multinomial), "bayes.json",
           digits = I(7), auto_unbox = TRUE, pretty = TRUE)
