# The points of Nan Ye's residual plots, and held-out predictions.
# Run from this folder: Rscript lecture.R
source("store.R")
clot <- transform(read.csv("../../data/clotting.csv"), lot = factor(lot))
families <- list(inverse.gaussian("inverse"), inverse.gaussian(), inverse.gaussian("log"), Gamma())
names(families) <- sapply(families, function(f) paste(f$family, f$link))

store("lecture.json", list(fits = lapply(families, function(family) {
  fit <- glm(time ~ lot * log(conc), family, clot)
  held_out <- sapply(1:18, function(i) suppressWarnings(
    predict(glm(time ~ lot * log(conc), family, clot[-i, ]), clot[i, ], type = "response")))
  lapply(list(link = predict(fit), mean = fitted(fit), pearson = residuals(fit, "pearson"),
              deviance = residuals(fit), leverage = hatvalues(fit),
              cooks_distance = cooks.distance(fit), held_out = held_out), unname)
})))
