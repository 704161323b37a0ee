"""Reduce a dense half mesh to a symmetric whole with an exact vertex count and graded density."""

import numpy as np
from scipy import sparse

# Weight of even spacing against faithful shape. Pure quadrics give slivers that skin badly.
_EVENNESS = 0.02


def adjacency(faces: np.ndarray, count: int) -> sparse.csr_array:
    """(count, count): for each pair of vertices, the number of faces that share their edge."""
    pairs = (faces.ravel(), np.roll(faces, 1, axis=1).ravel())
    directed = sparse.csr_array((np.ones(faces.size), pairs), shape=(count, count))
    return directed + directed.T


def area_vectors(corners: np.ndarray) -> np.ndarray:
    """Normals of triangles (..., 3, 3), each as long as its triangle's area."""
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :]) / 2


def _quadrics(vertices: np.ndarray, faces: np.ndarray, edge_m: np.ndarray) -> np.ndarray:
    """(V, 4, 4) forms that sum squared distances to the nearby surface and to the vertex itself."""
    normals = area_vectors(vertices[faces])
    areas = np.linalg.norm(normals, axis=1) + 1e-15
    normals /= areas[:, None]
    planes = np.c_[normals, -(normals * vertices[faces[:, 0]]).sum(1)]
    to_point = np.concatenate(
        [np.tile(np.eye(3), (len(faces), 1, 1)), -vertices[faces].mean(1)[..., None]], 2
    )
    forms = planes[:, :, None] * planes[:, None] + _EVENNESS * to_point.transpose(0, 2, 1) @ to_point
    quadrics = np.zeros((len(vertices), 4, 4))
    np.add.at(quadrics, faces, (forms * areas[:, None, None])[:, None])
    return quadrics / edge_m[:, None, None] ** 4


def _collapses(
    vertices: np.ndarray, links: sparse.csr_array, seam: np.ndarray, quadrics: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cheapest edges whose collapse keeps the mirrored mesh a manifold: both ends and the new place."""
    edges = sparse.triu(links).tocoo()
    a, b = edges.row, edges.col
    touching = (links > 0).astype(float)
    allowed = (touching @ touching)[a, b] == edges.data
    allowed &= ~(seam[a] & seam[b]) | (edges.data == 1)
    # Pulling a vertex onto the seam must not join two seam vertices across the half.
    shared_on_seam = (touching.multiply(seam[None]).tocsr() @ touching)[a, b]
    allowed &= (seam[a] == seam[b]) | ((touching @ seam)[np.where(seam[a], b, a)] == 1 + shared_on_seam)
    a, b = a[allowed], b[allowed]
    forms = quadrics[a] + quadrics[b]
    system, right = forms[:, :3, :3].copy(), -forms[:, :3, 3]
    pinned = seam[a] | seam[b]
    system[pinned, 1], right[pinned, 1] = (0, 1, 0), 0
    places = np.linalg.solve(system, right[..., None])[..., 0]
    places[pinned, 1] = 0
    points = np.c_[places, np.ones(len(places))]
    order = np.argsort(np.einsum("ei,eij,ej->e", points, forms, points), kind="stable")
    order = order[: len(order) // (4 if len(vertices) > 4000 else 12)]
    return a[order], b[order], places[order]


def decimate(
    vertices: np.ndarray, faces: np.ndarray, edge_m: np.ndarray, whole_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Collapse edges of a half, open along y = 0, until its mirrored whole has `whole_count` vertices.

    `edge_m` (V,) is the relative edge length wanted around each vertex.
    """
    quadrics = _quadrics(vertices, faces, edge_m)
    vertices = vertices.copy()
    while (excess := 2 * len(vertices) - (seam := vertices[:, 1] == 0).sum() - whole_count) > 0:
        links = adjacency(faces, len(vertices))
        locked, target = np.zeros(len(vertices), bool), np.arange(len(vertices))
        for a, b, place in zip(*_collapses(vertices, links, seam, quadrics), strict=True):
            removed = 1 if seam[a] and seam[b] else 2
            if locked[a] or locked[b] or removed > excess:
                continue
            for end in (a, b):
                locked[links.indices[links.indptr[end] : links.indptr[end + 1]]] = True
            vertices[a], target[b] = place, a
            quadrics[a] += quadrics[b]
            excess -= removed
        faces = target[faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
        kept, faces = np.unique(faces, return_inverse=True)
        vertices, quadrics, faces = vertices[kept], quadrics[kept], faces.reshape(-1, 3)
        if len(vertices) < 4000:
            faces = _flip_edges(vertices, faces)
    return vertices, faces


def _flip_edges(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """One pass of flips, each made where it gives rounder triangles without creasing the surface."""
    a, b, c = (np.roll(faces, -shift, axis=1).ravel() for shift in range(3))
    slots = sparse.csr_array((np.arange(faces.size) + 1, (a, b)), shape=(len(vertices),) * 2)
    twin = slots[b, a] - 1
    d = c[twin]
    before = np.stack([np.c_[a, b, c], np.c_[b, a, d]], 1)
    after = np.stack([np.c_[a, d, c], np.c_[d, b, c]], 1)

    def merit(pairs: np.ndarray) -> np.ndarray:
        corners = vertices[pairs]
        normals = area_vectors(corners)
        areas = np.linalg.norm(normals, axis=-1) + 1e-15
        roundness = 4 * np.sqrt(3) * areas / ((corners - np.roll(corners, 1, axis=2)) ** 2).sum((2, 3))
        return roundness.min(1) + 1.5 * (normals[:, 0] * normals[:, 1]).sum(1) / areas.prod(1)

    gain = merit(after) - merit(before)
    free = (twin >= 0) & (a < b) & (slots[c, d] + slots[d, c] == 0) & (vertices[c, 1] + vertices[d, 1] > 0)
    faces, locked = faces.copy(), np.zeros(len(vertices), bool)
    for edge in sorted(np.flatnonzero(free & (gain > 0.02)), key=lambda edge: -gain[edge]):
        if not locked[after[edge]].any():
            locked[after[edge]] = True
            faces[[edge // 3, twin[edge] // 3]] = after[edge]
    return faces


def mirror(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The whole of a left half: vertices (the half's come first), faces and the vertex mirror table."""
    left = np.flatnonzero(vertices[:, 1] != 0)
    twin = np.arange(len(vertices))
    twin[left] = len(vertices) + np.arange(len(left))
    return np.r_[vertices, vertices[left] * (1, -1, 1)], np.r_[faces, twin[faces[:, ::-1]]], np.r_[twin, left]
