# Usage: Rscript timer.R DATA RESULT SETUP CODE
# Writes the least time of CODE in ms, then its answer, as doubles. For a sampler the time is
# scaled to 10,000 effective draws, and the answer is the posterior means.
library(splines)
given <- commandArgs(trailingOnly = TRUE)
d <- read.csv(given[1], stringsAsFactors = TRUE)
eval(parse(text = given[3]))
job <- eval(parse(text = paste("function() {", given[4], "}")))
times <- c()
while (length(times) < 3 || sum(times) < 1) {
  start <- Sys.time()
  answer <- job()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
best <- 1000 * min(times)
if (inherits(answer, "mcmc")) {
  best <- best * 10000 / min(effectiveSize(answer))
  answer <- colMeans(answer)
}
writeBin(as.numeric(c(best, answer)), given[2])
