"""Compiled numerical work: arrays in, arrays out.

A *triangle* is the R factor of a QR decomposition of the predictors and then the response; most
kernels take a stack of B of them. A *term* is a predictor, and `widths` has each term's number of
columns. A *lane* is one of the eight slots of a SIMD vector.
"""
