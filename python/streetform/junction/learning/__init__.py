"""Learns a junction prior from map extracts and labelled cases. Inference needs none of it."""

from streetform.junction.learning.prior import learn_junction_prior

__all__ = ["learn_junction_prior"]
