# The R peers' side of each case. The arguments and the files are those of peers.py.

arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))
in_folder <- function(name) file.path(arguments[3], name)
values <- readBin(in_folder("data"), "double", file.size(in_folder("data")) / 8)
values <- matrix(values, nrow = as.integer(arguments[4]))
x <- values[, -ncol(values)]
y <- values[, ncol(values)]
colnames(x) <- paste0("x", seq_len(ncol(x)))
frame <- data.frame(x, y)

chosen <- function(penalty) unlist(lmSelect(x, y, penalty = penalty)$subset[1, -1])
path <- function(method) {
  regsubsets(y ~ ., frame, nvmax = ncol(x), method = method, really.big = TRUE)$ress[, 1]
}
# With no penalty every term enters, and with a huge one every term leaves.
stepped <- function(start, direction, penalty) {
  found <- step(lm(start, frame), reformulate(colnames(x)), direction = direction, k = penalty,
                trace = 0)
  found$anova[["Resid. Dev"]][-1]
}
dominance <- function(fit) {
  null <- deviance(fit(y ~ 1))
  mcfadden <- function(formula) 1 - deviance(fit(formula)) / null
  domir(reformulate(colnames(x), "y"), mcfadden, .cdl = FALSE, .cpt = FALSE)$General_Dominance
}
branched <- function(metric) {
  found <- VariableSelection(y ~ ., frame, "binomial", "logit", metric = metric,
                             showprogress = FALSE)
  found$bestmodels[colnames(x), 1]
}
cases <- list(
  dominance_glm = function() dominance(function(formula) glm(formula, binomial, frame)),
  dominance_polr = function() {
    ordered <- transform(frame, y = factor(y))
    dominance(function(formula) MASS::polr(formula, ordered))
  },
  logistic_sbc = function() branched("BIC"),
  logistic_aic = function() branched("AIC"),
  lmg = function() calc.relimp(lm(y ~ ., frame), type = "lmg")@lmg,
  bootstrap = function() {
    draws <- boot.relimp(lm(y ~ ., frame), b = as.integer(arguments[5]), type = "lmg",
                         rank = FALSE, diff = FALSE)
    limits <- suppressWarnings(booteval.relimp(draws))
    c(limits@lmg, limits@lmg.upper - limits@lmg.lower)
  },
  sizes = function() na.omit(lmSubsets(x, y)$submodel$RSS),
  sbc = function() chosen("BIC"),
  aic = function() chosen("AIC"),
  regsubsets_forward = function() path("forward")[-1],
  regsubsets_backward = function() rev(path("backward"))[-1],
  step_forward = function() stepped(y ~ 1, "forward", 0),
  step_backward = function() stepped(y ~ ., "backward", 1e6),
  regsubsets = function() summary(regsubsets(x, y, nvmax = ncol(x), really.big = TRUE))$rss
)

set.seed(1)
invisible(file.create(in_folder("started")))
times <- c()
while (length(times) < 7 && sum(times) < 2) {
  start <- Sys.time()
  answer <- cases[[arguments[2]]]()
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
writeBin(c(min(times), as.numeric(answer)), in_folder("result"))
