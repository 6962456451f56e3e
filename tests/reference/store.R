# Shared by the scripts here: write a list as JSON, with one entry to a line.
suppressMessages(library(jsonlite))

store <- function(file, groups, digits = 11) {
  line <- function(x) toJSON(x, digits = I(digits), auto_unbox = TRUE, na = "null",
                             null = "null", dataframe = "columns", rownames = FALSE)
  group <- function(x) paste0(vapply(names(x), line, ""), ": ", vapply(x, line, ""), collapse = ",\n")
  body <- paste0('"', names(groups), '": {\n', vapply(groups, group, ""), "\n}", collapse = ",\n")
  writeLines(c("{", body, "}"), file)
}

quietly <- function(expression) tryCatch(suppressWarnings(expression), error = function(e) NULL)
