"""One sweep of optimal partitioning over the samples from `origin` on:

    best[t] = penalty + min over s <= t - size of (opening[s] + cost(s, t)),   last[t] = that s.

`opening` is `best` itself under a penalty, and the layer before in a search for a count.

The sweep takes BLOCK starts s at a time, and with them the ends s + size, one end a lane. Each
candidate start carries the summary from itself to the block. Pruning looks no further than that,
so only a start that is already admissible ever displaces another.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t
from segment_costs cimport (
    GAUSSIAN, MEAN, Gaussian, Linear, Mean, Samples, Summary, Table, add_sample, as_samples, cell,
    clear, get_entry, get_sample, join, join_where_less, load_entries, load_samples, n_fields,
    put_entry, score, store_entries,
)
from vector cimport (
    LANES, lane_max, lane_min, lanes, load, splat, store, vabs, vec, vmax, vmin, where_less,
)

cdef enum:
    BLOCK = 16
    VECTORS = BLOCK // LANES
    RIVALS = 32  # earlier candidates that dual pruning tries against each one
    MANY = 1024  # so many candidates show that pruning finds little: it then runs only
    SELDOM = 16  # once in so many blocks
    SPACING = 8  # thinning leaves about this many candidates for each factor of e in age

cdef double[BLOCK] RAMP = range(BLOCK)
cdef double TIE = 1e-9  # a later start must win by this share of the penalty, not by rounding


ctypedef struct Sweep:
    Samples x
    Py_ssize_t origin, size, n_candidates, crowd, first, block
    double penalty
    bint is_complete, is_thinned
    const double* opening
    double* best
    double* last
    Table candidates, windows, ahead
    double* starts  # of the candidates, rising
    double* openings
    double* totals  # opening + cost so far
    double* radii


def advance(int kind, const double[:, ::1] values, const double[::1] times,
            const double[::1] floors, bint is_complete, Py_ssize_t origin, Py_ssize_t size,
            double penalty, Py_ssize_t crowd, const double[::1] opening, double[::1] best,
            double[::1] last, double[:, ::1] candidates, double[:, ::1] windows,
            double[:, ::1] ahead, Py_ssize_t n_candidates, Py_ssize_t first, Py_ssize_t stop):
    """Take the starts from `first` to `stop`. Returns the candidates left, and whether any were
    thinned out because there were more than `crowd`: if not, the sweep is exact.

    `candidates` has a row for each field of each variable, after four others.
    """
    cdef Sweep w = Sweep(
        as_samples(values, times, floors), origin, size, n_candidates, crowd, first, first, penalty,
        is_complete, False, &opening[0], &best[0], &last[0],
        Table(&candidates[4, 0], candidates.shape[1]), Table(&windows[0, 0], windows.shape[1]),
        Table(&ahead[0, 0], ahead.shape[1]),
        &candidates[2, 0], &candidates[3, 0], &candidates[0, 0], &candidates[1, 0],
    )
    with nogil:
        if kind == MEAN:
            sweep(<Mean*>NULL, &w, first, stop)
        elif kind == GAUSSIAN:
            sweep(<Gaussian*>NULL, &w, first, stop)
        else:
            sweep(<Linear*>NULL, &w, first, stop)
    return w.n_candidates, w.is_thinned


def trace(const double[::1] last, int64_t[::1] ends):
    """Write the ends of the best segments at the end of `ends`, and return where they begin."""
    cdef Py_ssize_t end = last.shape[0] - 1, i = ends.shape[0]
    with nogil:
        while end > 0:
            i -= 1
            ends[i], end = end, <Py_ssize_t>last[end]
    return i


cdef void sweep(Summary* kind, Sweep* w, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef vec[VECTORS] least, winner
    if w.size > 1:
        fill_windows(kind, w, first, stop)
    while w.block < stop:
        summarize_block(kind, w)
        try_candidates(kind, w, least, winner)
        if Summary is Gaussian or may_be_beaten(w, least):
            try_block(kind, w, least, winner)
        extend_candidates(kind, w)
        w.block += BLOCK
        if MANY < w.n_candidates <= w.crowd and w.block % (SELDOM * BLOCK):
            continue
        if Summary is Mean:
            if w.is_complete:
                mark_covered(kind, w, w.block)
        if w.n_candidates > w.crowd:
            thin(w, w.block)
        prune(kind, w, w.block)


cdef void fill_windows(Summary* kind, Sweep* w, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """windows[s - first] = summary of [s, s + size): a part before a pivot, and one after it."""
    cdef Summary part, window
    cdef Py_ssize_t variable, s, low, pivot
    for variable in range(w.x.n_variables):
        low = first
        while low < stop:
            pivot = low + w.size
            clear(&part)
            for s in reversed(range(low, pivot)):
                add_sample(&part, &w.x, variable, w.origin + s)
                if s < stop:
                    put_entry(&part, w.windows, variable, s - first)
            clear(&part)
            for s in range(low + 1, min(pivot, stop)):
                add_sample(&part, &w.x, variable, w.origin + s + w.size - 1)
                get_entry(&window, w.windows, variable, s - first)
                join(&window, &part)
                put_entry(&window, w.windows, variable, s - first)
            low = pivot


cdef inline void load_windows(Summary* s, Sweep* w, Py_ssize_t variable,
                              Py_ssize_t v) noexcept nogil:
    if w.size > 1:
        load_entries(s, w.windows, variable, w.block - w.first + v * LANES)
    else:
        load_samples(s, &w.x, variable, w.origin + w.block + v * LANES)


cdef inline void summarize_block(Summary* kind, Sweep* w) noexcept nogil:
    """ahead[j] = [block, block + j + size). Behind the candidates go [block + i, block + BLOCK)."""
    cdef Summary head, tail, window
    cdef Py_ssize_t variable, i, v
    for variable in range(w.x.n_variables):
        clear(&head)
        clear(&tail)
        for i in range(BLOCK):
            put_entry(&head, w.ahead, variable, i)
            add_sample(&head, &w.x, variable, w.origin + w.block + i)
            add_sample(&tail, &w.x, variable, w.origin + w.block + BLOCK - 1 - i)
            put_entry(&tail, w.candidates, variable, w.n_candidates + BLOCK - 1 - i)
        for v in range(VECTORS):
            load_entries(&head, w.ahead, variable, v * LANES)
            load_windows(&window, w, variable, v)
            join(&head, &window)
            store_entries(&head, w.ahead, variable, v * LANES)


cdef inline void try_candidates(Summary* kind, Sweep* w, vec* least, vec* winner) noexcept nogil:
    cdef Summary whole, ahead
    cdef vec[VECTORS] total
    cdef Py_ssize_t variable, v, k
    for v in range(VECTORS):
        least[v], winner[v] = splat(INFINITY), splat(0)
    for k in range(w.n_candidates):
        for v in range(VECTORS):
            total[v] = splat(w.openings[k])
        for variable in range(w.x.n_variables):
            for v in range(VECTORS):
                get_entry(&whole, w.candidates, variable, k)
                load_entries(&ahead, w.ahead, variable, v * LANES)
                join(&whole, &ahead)
                total[v] += score(&whole, w.x.floors[variable])
        for v in range(VECTORS):
            keep_less(total[v], w.starts[k], w.penalty, &least[v], &winner[v])
    for v in range(VECTORS):
        store(w.best + w.block + w.size + v * LANES, least[v] + splat(w.penalty))
        store(w.last + w.block + w.size + v * LANES, winner[v])


cdef inline bint may_be_beaten(Sweep* w, const vec* least) noexcept nogil:
    """A cost that is never negative cannot win from an opening above every result so far."""
    cdef vec lowest = splat(INFINITY), highest = splat(0)
    cdef Py_ssize_t v
    for v in range(VECTORS):
        lowest = vmin(lowest, load(w.opening + w.block + v * LANES))
        highest = vmax(highest, least[v])
    return lane_min(lowest) < lane_max(highest)


cdef void try_block(Summary* kind, Sweep* w, vec* least, vec* winner) noexcept nogil:
    """Try the block's own starts in order, as one's opening may be the result of the last."""
    cdef vec[BLOCK][VECTORS] costs  # row i, lane j: cost(block + i, block + j + size)
    cdef Summary reach, sample
    cdef Py_ssize_t variable, v, i, s
    cdef vec j
    for v in range(VECTORS):
        j = load(RAMP + v * LANES)
        for i in range((v + 1) * LANES):
            costs[i][v] = where_less(j, splat(i), splat(INFINITY), splat(0))
        for variable in range(w.x.n_variables):
            load_windows(&reach, w, variable, v)
            for i in reversed(range((v + 1) * LANES)):
                get_sample(&sample, &w.x, variable, w.origin + w.block + i)
                join_where_less(&reach, &sample, splat(i), j)
                costs[i][v] += score(&reach, w.x.floors[variable])
    for i in range(BLOCK):
        s = w.block + i
        for v in range(i // LANES, VECTORS):
            keep_less(splat(w.opening[s]) + costs[i][v], s, w.penalty, &least[v], &winner[v])
        w.best[s + w.size], w.last[s + w.size] = lanes(least)[i] + w.penalty, lanes(winner)[i]


cdef inline void keep_less(vec total, double start, double penalty, vec* least,
                           vec* winner) noexcept nogil:
    cdef vec handicapped = total + splat(TIE * penalty)
    winner[0] = where_less(handicapped, least[0], splat(start), winner[0])
    least[0] = where_less(handicapped, least[0], total, least[0])


cdef inline void extend_candidates(Summary* kind, Sweep* w) noexcept nogil:
    """Add the block's samples to every candidate, and its starts to the candidates."""
    cdef Summary whole, samples
    cdef Py_ssize_t variable, v, k, n_old = w.n_candidates
    cdef const double* totals = w.openings
    w.n_candidates += BLOCK
    for v in range(VECTORS):
        store(w.starts + n_old + v * LANES, splat(w.block) + load(RAMP + v * LANES))
        store(w.openings + n_old + v * LANES, load(w.opening + w.block + v * LANES))
    for variable in range(w.x.n_variables):
        get_entry(&samples, w.candidates, variable, n_old)
        for v in range(n_vectors(w)):
            k = v * LANES
            load_entries(&whole, w.candidates, variable, k)
            join_where_less(&whole, &samples, load(RAMP), splat(n_old - k))
            store_entries(&whole, w.candidates, variable, k)
            store(w.totals + k, load(totals + k) + score(&whole, w.x.floors[variable]))
        totals = w.totals


cdef inline Py_ssize_t n_vectors(Sweep* w) noexcept nogil:
    return (w.n_candidates + LANES - 1) // LANES


cdef inline vec square_root(vec v) noexcept nogil:
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes(&v)[lane] = sqrt(lanes(&v)[lane])
    return v


cdef inline void mark_covered(Summary* kind, Sweep* w, Py_ssize_t now) noexcept nogil:
    """Dual pruning, for the mean. Held at level u, a candidate costs total + count |u - mean|^2,
    so it beats opening afresh only in a ball of levels. If an earlier candidate's ball holds this
    one's, the earlier wins at all of those levels, now and ever after."""
    cdef Py_ssize_t r, s, v, variable, n_rivals = RIVALS // w.x.n_variables
    cdef const double* means
    cdef double opening = w.opening[now]
    cdef vec room, apart, most_room
    for v in range(n_vectors(w)):
        s = v * LANES
        room = vmax(splat(opening) - load(w.totals + s), splat(0))
        store(w.radii + s, square_root(room / (splat(now) - load(w.starts + s))))
    for v in range(n_vectors(w)):
        s = v * LANES
        most_room = splat(-1)
        for r in range(max(0, s - n_rivals), min(s + LANES, w.n_candidates) - 1):
            room = splat(w.radii[r]) - load(w.radii + s)
            room *= vabs(room)
            for variable in range(w.x.n_variables):
                means = cell(kind, w.candidates, variable, 1)
                apart = splat(means[r]) - load(means + s)
                room -= apart * apart
            room = where_less(splat(w.starts[r]), load(w.starts + s), room, splat(-1))
            most_room = vmax(room, most_room)
        store(w.totals + s, where_less(most_room, splat(0), load(w.totals + s), splat(INFINITY)))


cdef inline void thin(Sweep* w, Py_ssize_t now) noexcept nogil:
    """Of two candidates that are close for their age, give up the one that has cost more."""
    cdef Py_ssize_t k, rival = 0
    for k in range(1, w.n_candidates):
        if SPACING * (w.starts[k] - w.starts[rival]) >= now - w.starts[k]:
            rival = k
        elif w.totals[k] + TIE * w.penalty < w.totals[rival]:
            w.totals[rival], rival = INFINITY, k
        else:
            w.totals[k] = INFINITY
    w.is_thinned = True


cdef inline void prune(Summary* kind, Sweep* w, Py_ssize_t now) noexcept nogil:
    """PELT: a start is done for once it has cost as much as opening afresh, here and now."""
    cdef Py_ssize_t k, n_kept = 0
    cdef double opening = w.opening[now]
    for k in range(w.n_candidates):
        move_candidate(kind, w, k, n_kept)
        n_kept += w.totals[k] < opening
    w.n_candidates = n_kept


cdef inline void move_candidate(Summary* kind, Sweep* w, Py_ssize_t source,
                                Py_ssize_t target) noexcept nogil:
    cdef double* entries = w.starts
    for _ in range(2 + w.x.n_variables * n_fields(kind)):
        entries[target] = entries[source]
        entries += w.candidates.stride
