"""Markov chain Monte Carlo on spaces whose dimension varies."""

from streetform.sampling.chains import Samples, sample
from streetform.sampling.diagnostics import Diagnostics, Exploration, diagnose
from streetform.sampling.model import Model, State
from streetform.sampling.move_check import check_move
from streetform.sampling.moves import AtRandom, Aux, Gibbs, InTurn, Jumps, Kernel, Move, Pair
from streetform.sampling.prior_check import check_prior
from streetform.sampling.ready_moves import birth_and_death, metropolis_hastings, random_walk
from streetform.sampling.report import Report

__all__ = [
    "AtRandom",
    "Aux",
    "Diagnostics",
    "Exploration",
    "Gibbs",
    "InTurn",
    "Jumps",
    "Kernel",
    "Model",
    "Move",
    "Pair",
    "Report",
    "Samples",
    "State",
    "birth_and_death",
    "check_move",
    "check_prior",
    "diagnose",
    "metropolis_hastings",
    "random_walk",
    "sample",
]
