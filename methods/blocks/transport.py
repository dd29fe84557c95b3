"""Exact optimal transport between uniform weights, by the transportation simplex method.

Minimise Σ f_ij c_ij over flows f ≥ 0 whose n rows each sum to 1/n and m columns to 1/m. A basis is
a spanning tree over the rows (nodes 0 … n-1) and columns (nodes n … n+m-1). Flows are integers, and
supplies are perturbed so that no flow in the tree is ever zero; the method therefore cannot cycle.
"""

import numpy as np

from .compiled import NO_KEY, compiled, index_of, ranked

# Rows of the integer workspace, each with an entry per node. FLOW is on the edge to the parent.
PARENT, FLOW, DEPTH, CHILD, NEXT, PREVIOUS, ORDER, LEFT = range(8)
_PRICED_PER_PIVOT = 128


@compiled
def transport_costs(ground: np.ndarray, rows: np.ndarray, columns: np.ndarray, symmetric: bool) -> np.ndarray:
    """The optimal cost for each block of the ground costs, cut at the offsets `rows` and `columns`."""
    result = np.zeros((len(rows) - 1, len(columns) - 1))
    height, width = np.diff(rows).max(), np.diff(columns).max()
    buffer, potential = np.empty(height * width), np.empty(height + width)
    tree = np.empty((8, height + width), np.int64)
    for a in range(len(rows) - 1):
        for b in range(a + 1 if symmetric else 0, len(columns) - 1):
            block = ground[rows[a] : rows[a + 1], columns[b] : columns[b + 1]]
            if block.shape[0] > block.shape[1]:  # long rows price faster
                block = block.T
            n, m = block.shape
            cost = buffer[: n * m].reshape(n, m)
            for i in range(n):
                for j in range(m):
                    cost[i, j] = block[i, j]
            result[a, b] = _solve(cost, tree, potential)
            if symmetric:
                result[b, a] = result[a, b]
    return result


@compiled
def _solve(cost: np.ndarray, tree: np.ndarray, potential: np.ndarray) -> float:
    n, m = cost.shape
    unit = 2 * n + 1  # larger than twice the perturbation, which rounding therefore removes
    tolerance = 1e-12 * _greedy_start(cost, tree, potential, unit)
    column_potential = potential[n:]
    row, clean, priced = 0, 0, 0
    gain, best_row, best_column = tolerance, -1, -1
    while clean < n:
        key = NO_KEY
        for j in range(m):
            key = max(key, ranked(column_potential[j] - potential[row] - cost[row, j], j))
        column = index_of(key)
        candidate = column_potential[column] - potential[row] - cost[row, column]
        if candidate > gain:
            gain, best_row, best_column = candidate, row, column
        row = row + 1 if row + 1 < n else 0
        clean += 1
        priced += m
        if best_row >= 0 and (priced >= _PRICED_PER_PIVOT or clean == n):
            _pivot(tree, potential, n, best_row, n + best_column, gain)
            gain, best_row, clean, priced = tolerance, -1, 0, 0

    total = 0.0
    for node in range(n + m):
        parent = tree[PARENT, node]
        if parent >= 0:
            total += np.rint(tree[FLOW, node] / unit) * cost[min(node, parent), max(node, parent) - n]
    return total / (n * m)


@compiled
def _greedy_start(cost: np.ndarray, tree: np.ndarray, potential: np.ndarray, unit: int) -> float:
    """Fill each column from its cheapest open rows, relative to their means. Returns the costs' scale."""
    n, m = cost.shape
    scale = 0.0
    for i in range(n):
        total = 0.0
        for j in range(m):
            total += cost[i, j]
        potential[i] = total / m
        scale += potential[i]
        tree[LEFT, i] = m * unit + 1
    closed, row = 0, 0
    for j in range(m):
        demand = n * unit + (n if j == m - 1 else 0)
        while demand > 0:
            key = NO_KEY
            for i in range(n):
                key = max(key, ranked(potential[i] - cost[i, j], i))
            row = index_of(key)
            flow = min(demand, tree[LEFT, row])
            demand -= flow
            tree[LEFT, row] -= flow
            # Each step exhausts one end of its edge, which hangs from the other.
            node, parent = (n + j, row) if demand == 0 else (row, n + j)
            tree[PARENT, node], tree[FLOW, node], tree[ORDER, closed] = parent, flow, node
            closed += 1
            if demand > 0:
                potential[row] = -np.inf

    for node in range(n + m):
        tree[CHILD, node] = -1
    tree[PARENT, row], tree[DEPTH, row], potential[row] = -1, 0, 0.0
    for position in range(closed - 1, -1, -1):
        node = tree[ORDER, position]
        parent = tree[PARENT, node]
        _attach(tree, node, parent)
        tree[DEPTH, node] = tree[DEPTH, parent] + 1
        potential[node] = potential[parent] + (
            -cost[node, parent - n] if node < n else cost[parent, node - n]
        )
    return scale


@compiled
def _pivot(tree: np.ndarray, potential: np.ndarray, n: int, row: int, column: int, gain: float) -> None:
    """Bring the edge (row, column) into the tree, in place of the first edge on its cycle to run dry."""
    a, b, step, leaving = row, column, 2**62, -1
    while a != b:
        if tree[DEPTH, a] >= tree[DEPTH, b]:
            if a < n and tree[FLOW, a] < step:
                step, leaving = tree[FLOW, a], a
            a = tree[PARENT, a]
        else:
            if b >= n and tree[FLOW, b] < step:
                step, leaving = tree[FLOW, b], b
            b = tree[PARENT, b]
    for node, change in ((row, -step), (column, step)):
        while node != a:
            tree[FLOW, node] += change if node < n else -change
            node = tree[PARENT, node]

    # The part that is cut off hangs from the new edge, so the path up to the cut turns round.
    top, parent, shift = (row, column, gain) if leaving < n else (column, row, -gain)
    node, flow = top, step
    while parent != leaving:
        old_parent, old_flow = tree[PARENT, node], tree[FLOW, node]
        _detach(tree, node)
        _attach(tree, node, parent)
        tree[FLOW, node] = flow
        node, parent, flow = old_parent, node, old_flow

    tree[ORDER, 0], visited, queued = top, 0, 1
    while visited < queued:
        node = tree[ORDER, visited]
        visited += 1
        potential[node] += shift
        tree[DEPTH, node] = tree[DEPTH, tree[PARENT, node]] + 1
        child = tree[CHILD, node]
        while child >= 0:
            tree[ORDER, queued] = child
            queued += 1
            child = tree[NEXT, child]


@compiled
def _attach(tree: np.ndarray, node: int, parent: int) -> None:
    sibling = tree[CHILD, parent]
    tree[PARENT, node], tree[CHILD, parent] = parent, node
    tree[NEXT, node], tree[PREVIOUS, node] = sibling, -1
    if sibling >= 0:
        tree[PREVIOUS, sibling] = node


@compiled
def _detach(tree: np.ndarray, node: int) -> None:
    before, after = tree[PREVIOUS, node], tree[NEXT, node]
    if before >= 0:
        tree[NEXT, before] = after
    else:
        tree[CHILD, tree[PARENT, node]] = after
    if after >= 0:
        tree[PREVIOUS, after] = before
