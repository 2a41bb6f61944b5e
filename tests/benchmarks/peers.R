# The reference implementations in R, on one task. Reading the files is not timed.
#   Rscript peers.R forest|pirf TASK_DIR THREADS: the seconds for one forest, or a whole PIRF fit
#   Rscript peers.R folds TASK_DIR THREADS FOLDS_TSV: ranger's mean error by column of folds
#   Rscript peers.R elastic_net TASK_DIR OUTCOME ALPHA: glmnet's seconds, its path, and then
#     each feature's first duplicate column, SD and coefficients at the middle lambda
arguments <- commandArgs(trailingOnly = TRUE)
read_tsv <- function(name) {
  read.delim(file.path(arguments[2], name), row.names = 1, check.names = FALSE)
}
proportions <- prop.table(t(as.matrix(read_tsv("table.tsv.gz"))), 1)
filter_features <- function(rows) prop.table(proportions[, colMeans(proportions[rows, ]) > 1e-5], 1)
x <- filter_features(TRUE)
outcome <- if (arguments[1] == "elastic_net") arguments[3] else "outcome"
y <- read_tsv("metadata.tsv")[rownames(x), outcome]
if (!is.numeric(y) || length(unique(y)) == 2) y <- factor(y)

grow_forest <- function(mtry, columns, ...) {
  ranger::ranger(
    x = x[, columns, drop = FALSE], y = y, num.trees = 1000, mtry = mtry,
    num.threads = as.integer(arguments[3]), verbose = FALSE, ...
  )
}
list_mtry_candidates <- function(p) pmax(1, ceiling(c(p / 10, sqrt(p), log2(p))))

compute_cluster_weights <- function(columns) {
  importances <- lapply(list_mtry_candidates(length(columns)), function(mtry) {
    forest <- grow_forest(mtry, columns, importance = "permutation", write.forest = FALSE)
    forest$variable.importance
  })
  importance <- pmax(Reduce(`+`, importances), 0)
  if (sum(importance) == 0) importance[] <- 1
  importance / sum(importance) * length(columns) / ncol(x)
}

fit_pirf <- function(tree) {
  distances <- as.dist(ape::cophenetic.phylo(tree))
  # "faster" is FasterPAM, the package's fastest variant.
  fits <- lapply(2:10, function(k) cluster::pam(distances, k, variant = "faster"))
  clusters <- fits[[which.max(sapply(fits, function(fit) fit$silinfo$avg.width))]]$clustering
  members <- split(names(clusters), clusters)
  weights <- unlist(unname(lapply(members, compute_cluster_weights)))
  weights <- weights[weights > 0]
  mtry <- list_mtry_candidates(length(weights))
  forests <- lapply(mtry, grow_forest, names(weights), split.select.weights = weights)
  forests[[which.min(sapply(forests, function(forest) forest$prediction.error))]]
}

measure_seconds <- function(expression) system.time(expression)[["elapsed"]]

run_forest <- function() {
  loadNamespace("ranger")
  cat(measure_seconds(grow_forest(list_mtry_candidates(ncol(x))[1], colnames(x))))
}

run_pirf <- function() {
  loadNamespace("ranger")
  tree <- ape::keep.tip(ape::read.tree(file.path(arguments[2], "tree.nwk")), colnames(x))
  cat(measure_seconds(fit_pirf(tree)))
}

# 1 - AUC, or RMSE, of a forest with ranger's defaults.
compute_held_out_error <- function(is_test) {
  features <- filter_features(!is_test)
  features[is.nan(features)] <- 0
  threads <- as.integer(arguments[3])
  fit <- ranger::ranger(
    x = features[!is_test, ], y = y[!is_test], num.trees = 1000, probability = is.factor(y),
    num.threads = threads, seed = 1, verbose = FALSE
  )
  predictions <- predict(fit, features[is_test, ], num.threads = threads)$predictions
  if (!is.factor(y)) {
    return(sqrt(mean((predictions - y[is_test])^2)))
  }
  by_class <- split(predictions[, 2], y[is_test])
  mean(outer(by_class[[1]], by_class[[2]], function(a, b) (a > b) + (a == b) / 2))
}

run_folds <- function() {
  partitions <- read.delim(arguments[4], row.names = 1, colClasses = "character")[rownames(x), ]
  compute_mean_error <- function(fold) {
    mean(sapply(unique(fold), function(level) compute_held_out_error(fold == level)))
  }
  cat(sapply(partitions, compute_mean_error))
}

run_elastic_net <- function() {
  loadNamespace("glmnet")
  family <- if (!is.factor(y)) "gaussian" else if (nlevels(y) == 2) "binomial" else "multinomial"
  log_x <- log1p(x / 1e-5)
  fit <- function(x, ...) glmnet::glmnet(x, y, family, alpha = as.numeric(arguments[4]), ...)
  measure_fit <- function(x) median(replicate(3, measure_seconds(fit(x))))
  cat(min(measure_fit(log_x), measure_fit(Matrix::Matrix(log_x, sparse = TRUE))), "\n")
  path <- fit(log_x)$lambda
  cat(format(path, digits = 17), "\n")
  middle <- (length(path) + 1) %/% 2
  converged_path <- fit(log_x, lambda = path[1:middle], thresh = 1e-16, maxit = 1e7)$beta
  coefficients <- sapply(c(converged_path), function(beta) beta[, middle])
  first_duplicates <- apply(cor(log_x) > 1 - 1e-10, 1, which.max)
  deviations <- apply(log_x, 2, sd)
  rows <- cbind(first_duplicates, deviations, coefficients)
  write.table(rows, sep = "\t", quote = FALSE, col.names = FALSE)
}

match.fun(paste0("run_", arguments[1]))()
