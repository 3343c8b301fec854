"""The intervals written the slow and obvious way, from each scenario's list of scores."""

import math
import statistics

from oracle import RATES, mean


def bar(name, samples, z):
    """Return one method's (se, low, high)."""
    if name not in RATES:
        se, low, high = mean_bar(samples, z)
        return se, 0 if name != "bias" and low < 0 else low, high
    variance = sum(statistics.pvariance(sample) / len(sample) for sample in samples)
    se = math.sqrt(variance) / len(samples) if min(map(len, samples)) > 1 else math.nan
    counts = [(int(sum(sample)), len(sample)) for sample in samples]
    return se, *(wilson(*counts[0], z) if len(counts) == 1 else score_interval(counts, z))


def paired_bar(name, samples, z):
    if name not in RATES:
        return mean_bar(samples, z)
    se, low, high = mean_bar(samples, z, jump=1)
    return se, max(low, -1), min(high, 1)


def shared_bar(bar, name, scenarios, z):
    """Widen a bar. Each scenario is a list of (score, replicate)."""
    samples = [[y for y, _ in runs] for runs in scenarios]
    se, *bounds = bar(name, samples, z)
    replicates = [r for runs in scenarios for _, r in runs]
    if len(set(replicates)) == len(replicates):
        return se, *bounds
    if any(len({r for _, r in runs}) == 1 for runs in scenarios):
        return math.nan, math.nan, math.nan
    u, a, b = (dict.fromkeys(replicates, 0) for _ in range(3))
    for runs, sample in zip(scenarios, samples, strict=True):
        n = len(runs)
        for replicate in {r for _, r in runs}:
            own = [y for y, r in runs if r == replicate]
            m = len(own)
            u[replicate] += (sum(own) - m * mean(sample)) / (len(samples) * math.sqrt(n * (n - m)))
            a[replicate] += m / n**2
            b[replicate] += m / (len(samples) * n)
    shared = math.hypot(*u.values())
    df = max(1, sum(a.values()) ** 2 / sum(x**2 for x in a.values()) - 1)
    t = math.sqrt(df * math.expm1((z * (8 * df + 3) / (8 * df + 1)) ** 2 / df))
    per_run = sum(1 / (len(samples) ** 2 * len(sample)) for sample in samples)
    per_replicate = sum(x**2 for x in b.values())
    ratio = ((t * shared) ** 2 + z**2 * per_run * per_replicate) / (se**2 + per_run**2)
    _, low, high = bar(name, samples, max(z, math.sqrt(ratio)))
    if name in RATES and bar is not paired_bar:
        flawless = [[0] * len(sample) for sample in samples]
        *_, floor = bar(name, flawless, z * math.sqrt(per_replicate / per_run))
        low = min(low, 1 - floor)
        high = max(high, floor)
    return max(se, shared), low, high


def mean_bar(samples, z, jump=None):
    sizes, count = sorted(map(len, samples)), len(samples)
    if sizes[0] == 1:
        return math.nan, math.nan, math.nan
    se = math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples)) / count
    unseen = max(z**2 * j / count / (sum(sizes[:j]) + z**2) for j in range(1, count + 1))
    if jump is None:
        size = sum(mean([abs(y) for y in sample]) for sample in samples)
        jump = 1 + sum(map(statistics.variance, samples)) / size if size else 1
    value, margin = mean(list(map(mean, samples))), math.hypot(z * se, jump * unseen)
    return se, value - margin, value + margin


def wilson(hits, n, z):
    p = hits / n
    half = z * math.sqrt(p * (1 - p) / n + (z / n) ** 2 / 4)
    return [(p + z**2 / (2 * n) + side) / (1 + z**2 / n) for side in (-half, half)]


def score_interval(counts, z):
    return score_low(counts, z), 1 - score_low([(n - hits, n) for hits, n in counts], z)


def score_low(counts, z):
    cells = [(1 / len(counts), hits / n, n) for hits, n in counts if n > 1]
    if singles := [hits for hits, n in counts if n == 1]:
        cells.append((len(singles) / len(counts), mean(singles), len(singles)))

    def test(t):
        bound = drop = variance = hidden = skew = 0
        for w, p, n in cells:
            c = w / n
            a = t * c
            q = (
                2 * p / (1 + a + math.sqrt((1 - a) ** 2 + 4 * a * (1 - p)))
                if p < 1
                else min(1, 1 / a)
            )
            bound += w * q
            drop += w * (p - q)
            variance += w * c * q * (1 - q)
            hidden += w * c * min(p, 2 * q) * (1 - p) / max(n - 1, 1)
            skew += w * c**2 * q * (1 - q) * max(1 - 2 * q, 1 / 4)
        skew = max(0, z**2 - 1) / 6 * skew / variance if variance else 0
        return bound, drop > skew + z * math.sqrt(variance + hidden)

    low = z / math.sqrt(sum(w * w / n for w, _, n in cells))
    high = 1e4 * (1 + z**2) / min(w / n for w, _, n in cells)
    if not test(high)[1]:
        return 0
    for _ in range(64):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if test(middle)[1] else (middle, high)
    return test(high)[0]
