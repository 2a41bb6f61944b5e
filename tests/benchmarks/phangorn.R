# Prints the tree length that phangorn finds, and its search time in seconds.
# Usage: Rscript phangorn.R exact|heuristic MATRIX_CSV TARGET_LENGTH
arguments <- commandArgs(trailingOnly = TRUE)
cells <- as.matrix(read.csv(arguments[2], colClasses = "character", row.names = 1))
codes <- unique(c(cells))
states <- unique(unlist(strsplit(setdiff(codes, c("?", "-")), "&")))
list_possible_states <- function(code) code %in% c("?", "-") | states %in% strsplit(code, "&")[[1]]
contrast <- t(sapply(codes, list_possible_states)) * 1
colnames(contrast) <- states
characters <- phangorn::phyDat(cells, type = "USER", contrast = contrast)
compute_length <- function(trees) min(phangorn::parsimony(trees, characters))

search_exact <- function() phangorn::bab(characters, trace = 0)

# The ratchet stops within five iterations of reaching TARGET_LENGTH, or after 20 s.
search_heuristic <- function() {
  deadline <- Sys.time() + 20
  target_length <- as.integer(arguments[3])
  tree <- NULL
  while (is.null(tree) || (compute_length(tree) > target_length && Sys.time() < deadline)) {
    tree <- phangorn::pratchet(characters, start = tree, minit = 5, maxit = 5, trace = 0)
    if (inherits(tree, "multiPhylo")) tree <- tree[[1]]
  }
  tree
}

set.seed(1)
seconds <- system.time(trees <- match.fun(paste0("search_", arguments[1]))())[["elapsed"]]
cat(compute_length(trees), seconds)
