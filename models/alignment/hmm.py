"""The HMM alignment model (Vogel, Ney and Tillmann 1996), which turns word-pair weights into link posteriors.

In one direction, each word t = 1..T of one sentence is an observation. Its hidden state is a position j = 1..J of the
other sentence, and the initial state is 0. A word may instead have no link, which leaves the state unchanged. With
emission weights e(t, j), null weights n(t) and distortion weights d(jump):

    A(i, j)     = d(j - i) / Σ_k d(k - i)                                      transition, for j and k in 1..J
    α(t, j)     = e(t, j) Σ_i α(t-1, i) A(i, j) + n(t) α(t-1, j)               α(0, j) = 1 if j = 0, else 0
    β(t-1, i)   = Σ_j A(i, j) e(t, j) β(t, j) + n(t) β(t, i)                   β(T, j) = d(J + 1 - j)
    P(t -> j)   = e(t, j) β(t, j) Σ_i α(t-1, i) A(i, j) / Z                    Z = Σ_j α(T, j) β(T, j)

α is normalized at each step to avoid underflow, and β is divided by the same factors. Sentences come in padded
batches, so that each step is one matrix product.
"""

import numpy as np

from models.common.arrays import FloatArray, IntArray

# A longer jump, in either direction, shares the distortion weight of a jump of this length.
MAX_JUMP = 10
# The assumed number of jump lengths that share each of the two outer distortion weights.
OUTER_BUCKET_WIDTH = 8
# The jumps that swap two adjacent words. A swap takes three jumps, so once they were rare EM would never recover them.
SWAP_JUMPS = (-1, 2)
# The probability mass that is reserved for SWAP_JUMPS, and the mass that is spread over all jumps.
SWAP_MASS = 0.06
UNIFORM_MASS = 0.1


def build_initial_distortion() -> FloatArray:
    """Return the prior weight of each jump from -MAX_JUMP to MAX_JUMP: float64 (2 * MAX_JUMP + 1,), peaking at +1."""
    jumps = np.arange(-MAX_JUMP, MAX_JUMP + 1)
    weights = 1 / (1 + np.abs(jumps - 1)) ** 2
    return weights / weights.sum()


def estimate_distortion(jump_counts: FloatArray) -> FloatArray:
    """Return smoothed distortion weights from expected `jump_counts`. Both are float64 (2 * MAX_JUMP + 1,)."""
    weights = jump_counts.copy()
    weights[[0, -1]] /= OUTER_BUCKET_WIDTH
    jumps = np.arange(-MAX_JUMP, MAX_JUMP + 1)
    swap_weights = np.isin(jumps, SWAP_JUMPS) / len(SWAP_JUMPS)
    estimated_mass = 1 - UNIFORM_MASS - SWAP_MASS
    return estimated_mass * weights / weights.sum() + SWAP_MASS * swap_weights + UNIFORM_MASS / len(weights)


def compute_posteriors(
    emissions: FloatArray, null_weights: FloatArray, lengths: IntArray, distortion: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Run forward-backward on a batch, and return (link posteriors, expected jump counts).

    emissions: e, float32 (words, sentences, positions), 0 for padding. The posteriors have the same shape.
    null_weights: n, float32 (words, sentences).
    lengths: J, the number of positions in each sentence, (sentences,).
    distortion: d, float64 (2 * MAX_JUMP + 1,). The jump counts have the same shape.
    """
    word_count, sentence_count, position_count = emissions.shape
    # State 0 is the initial state, which emits nothing.
    state_count = position_count + 1
    emissions = np.pad(emissions, ((0, 0), (0, 0), (1, 0)))
    states = np.arange(state_count)
    jump_indices = get_jump_indices(states[None, :] - states[:, None])
    # A(i, j) in sentence s is transitions[i, j] / normalizers[s, i].
    transitions = distortion[jump_indices].astype(np.float32)
    is_position = (states > 0) & (states <= lengths[:, None])
    normalizers = is_position.astype(np.float32) @ transitions.T

    # outgoing[t] is α(t-1, i) / normalizers, and incoming[t] is Σ_i α(t-1, i) A(i, j).
    outgoing = np.empty_like(emissions)
    incoming = np.empty_like(emissions)
    scales = np.empty((word_count, sentence_count, 1), np.float32)
    alpha: FloatArray = np.zeros((sentence_count, state_count), np.float32)
    alpha[:, 0] = 1
    for word in range(word_count):
        outgoing[word] = alpha / normalizers
        incoming[word] = outgoing[word] @ transitions
        alpha = incoming[word] * emissions[word] + alpha * null_weights[word, :, None]
        scales[word] = alpha.sum(axis=1, keepdims=True)
        alpha /= scales[word]

    final_jump_indices = get_jump_indices(lengths[:, None] + 1 - states)
    beta: FloatArray = distortion[final_jump_indices].astype(np.float32)
    beta /= (beta * alpha).sum(axis=1, keepdims=True)
    # This pass turns emissions[t] into e(t, j) β(t, j) / Z in place. `np.pad` has copied the caller's array.
    for word in reversed(range(word_count)):
        beta /= scales[word]
        emissions[word] *= beta
        beta = emissions[word] @ transitions.T / normalizers + beta * null_weights[word, :, None]

    flat_outgoing = outgoing.reshape(-1, state_count)
    flat_emissions = emissions.reshape(-1, state_count)
    transition_counts = transitions * (flat_outgoing.T @ flat_emissions)
    jump_counts = np.bincount(jump_indices.ravel(), transition_counts.ravel(), len(distortion))
    posteriors = incoming * emissions
    return posteriors[:, :, 1:], jump_counts.astype(np.float64)


def get_jump_indices(jumps: IntArray) -> IntArray:
    """Return the index of each of the signed `jumps` in an array of distortion weights."""
    return np.clip(jumps, -MAX_JUMP, MAX_JUMP) + MAX_JUMP
