"""Slow, obvious twins of the learners. Nothing here imports the package."""

from itertools import product

import numpy as np
from scipy.special import betaln, logsumexp, xlog1py, xlogy


def renormalised(log_weights, row):
    """Log weights over those present; over everyone if nobody is."""
    absent = np.isnan(row)
    logs = log_weights if absent.all() else np.where(absent, -np.inf, log_weights)
    return logs - np.logaddexp.reduce(logs)


def mix_loss(log_weights, row, eta):
    if np.isnan(row).all():
        return 0.0
    return -np.logaddexp.reduce(renormalised(log_weights, row) - eta * np.nan_to_num(row)) / eta


def charged(log_weights, row, eta):
    return np.where(np.isnan(row), mix_loss(log_weights, row, eta), row)


def paid(standing, losses, eta, delay=0, batch=1):
    """Weights used, weighted loss and mix loss, from log weights after 0, 1, ... rounds."""
    held = [standing[max(0, t // batch * batch - delay)] for t in range(len(losses))]
    weights = np.exp([renormalised(logs, row) for logs, row in zip(held, losses, strict=True)])
    mix = [mix_loss(logs, row, eta) for logs, row in zip(held, losses, strict=True)]
    return weights, np.nansum(weights * losses, axis=1), np.array(mix)


def fixed_prior(alpha):
    return lambda switches, stays: xlogy(switches, alpha) + xlog1py(stays, -alpha)


def beta_prior(a, b):
    return lambda switches, stays: betaln(switches + a, stays + b) - betaln(a, b)


def hedge_over_paths(losses, eta, log_prior):
    """Log weights after 0, 1, ... rounds, by listing every sequence of experts."""
    n = losses.shape[1]
    standing, seen = [np.full(n, -np.log(n))], []
    for row in losses:
        if not np.isnan(row).all():
            seen.append(charged(standing[-1], row, eta))
        paths = np.array(list(product(range(n), repeat=len(seen) + 1)))
        switches = (np.diff(paths) != 0).sum(axis=1)
        logs = log_prior(switches, len(seen) - switches) - switches * np.log(n - 1)
        for t, charges in enumerate(seen):
            logs = logs - eta * charges[paths[:, t]]
        by_last = np.array([logsumexp(logs[paths[:, -1] == i]) for i in range(n)])
        standing.append(by_last - logsumexp(by_last))
    return np.array(standing)


def share(logs, alpha):
    n = logs.shape[-1]
    with np.errstate(divide="ignore"):
        moves = np.where(np.eye(n), np.log1p(-alpha), np.log(alpha) - np.log(n - 1))
    return np.logaddexp.reduce(logs[..., np.newaxis, :] + moves, axis=-1)


def fixed_share(losses, eta, alpha):
    """Log weights after 0, 1, ... rounds, by the two updates."""
    standing = [np.full(losses.shape[1], -np.log(losses.shape[1]))]
    for row in losses:
        logs = standing[-1] - eta * charged(standing[-1], row, eta)
        logs -= np.logaddexp.reduce(logs)
        standing.append(standing[-1] if np.isnan(row).all() else share(logs, alpha))
    return np.array(standing)


def switching_table(rounds, n=4, switches=3, absent=0.0, seed=0):
    """Losses from 0 to 1, of which a changing leader's are halved."""
    rng = np.random.default_rng(seed)
    losses = rng.random((rounds, n))
    leaders = np.arange(rounds) * (switches + 1) // rounds % n
    losses[np.arange(rounds), leaders] /= 2
    losses[rng.random(losses.shape) < absent] = np.nan
    return losses


def calm(rounds):
    return np.tile([0.0, 1, 1], (rounds, 1))


def restless(rounds, first=0):
    return 3 - 3 * np.eye(3)[np.arange(first, first + rounds) % 3]
