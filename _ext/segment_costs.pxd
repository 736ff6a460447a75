# The costs of a segment. Each is a summary of a range of one variable, a rule that joins the
# summaries of two ranges, and a score. Summaries are kept about their own means, so unlike prefix
# sums they lose no digits to a large step or a long series. A segment's cost adds over variables.

from vector cimport lanes, load, splat, store, vec, vmax, where_equal, where_less
from vector_math cimport vlog


cdef enum Kind:
    MEAN, GAUSSIAN, LINEAR

ctypedef struct Mean:
    vec count, mean, scatter

ctypedef struct Gaussian:
    vec count, mean, scatter

ctypedef struct Linear:
    vec count, mean, scatter, time, time_scatter, cross

ctypedef fused Summary:
    Mean
    Gaussian
    Linear

ctypedef struct Samples:
    const double* values  # (variables, stride); NaN is missing
    const double* times
    const double* floors  # of each variable's variance
    Py_ssize_t n_variables, stride

ctypedef struct Table:  # of summaries, as an array (variables, fields, stride)
    double* cells
    Py_ssize_t stride


cdef inline Samples as_samples(const double[:, ::1] values, const double[::1] times,
                               const double[::1] floors) noexcept nogil:
    return Samples(&values[0, 0], &times[0], &floors[0], values.shape[0], values.shape[1])


cdef inline Py_ssize_t n_fields(Summary* s) noexcept nogil:
    return sizeof(Summary) // sizeof(vec)


cdef inline void clear(Summary* s) noexcept nogil:
    s.count = s.mean = s.scatter = splat(0)
    if Summary is Linear:
        s.time = s.time_scatter = s.cross = splat(0)


cdef inline void set_sample(Summary* s, vec value, vec time) noexcept nogil:
    clear(s)
    s.count = where_equal(value, value, splat(1), splat(0))
    s.mean = where_equal(value, value, value, splat(0))
    if Summary is Linear:
        s.time = time


cdef inline void join(Summary* s, Summary* other) noexcept nogil:
    # scatter = both scatters + (difference of the means)^2 * n m / (n + m)
    cdef vec share = other.count / vmax(s.count + other.count, splat(1))
    cdef vec weight = s.count * share, step = other.mean - s.mean, lag
    s.count += other.count
    s.mean += step * share
    s.scatter += other.scatter + step * step * weight
    if Summary is Linear:
        lag = other.time - s.time
        s.time += lag * share
        s.time_scatter += other.time_scatter + lag * lag * weight
        s.cross += other.cross + lag * step * weight


cdef inline void join_where_less(Summary* s, Summary* other, vec a, vec b) noexcept nogil:
    cdef Summary chosen
    cdef Py_ssize_t field
    for field in range(n_fields(s)):
        (<vec*>&chosen)[field] = where_less(a, b, (<vec*>other)[field], splat(0))
    join(s, &chosen)


cdef inline vec score(Summary* s, double floor) noexcept nogil:
    if Summary is Mean:
        return s.scatter
    elif Summary is Gaussian:
        return s.count * vlog(s.scatter / vmax(s.count, splat(1)) + splat(floor))
    else:
        return s.scatter - s.cross * s.cross / vmax(s.time_scatter, splat(1e-12))


cdef inline void get_sample(Summary* s, const Samples* x, Py_ssize_t variable,
                            Py_ssize_t t) noexcept nogil:
    """Sample t alone in every lane."""
    cdef vec value = splat(x.values[variable * x.stride + t])
    if Summary is Linear:
        set_sample(s, value, splat(x.times[t]))
    else:
        set_sample(s, value, splat(0))


cdef inline void load_samples(Summary* s, const Samples* x, Py_ssize_t variable,
                              Py_ssize_t t) noexcept nogil:
    """Sample t + l alone in lane l."""
    cdef vec value = load(x.values + variable * x.stride + t)
    if Summary is Linear:
        set_sample(s, value, load(x.times + t))
    else:
        set_sample(s, value, splat(0))


cdef inline void add_sample(Summary* s, const Samples* x, Py_ssize_t variable,
                            Py_ssize_t t) noexcept nogil:
    cdef Summary sample
    get_sample(&sample, x, variable, t)
    join(s, &sample)


# A table's entries move a vector at a time (load, store) or one for all lanes (get, put).

cdef inline double* cell(Summary* s, Table table, Py_ssize_t variable,
                         Py_ssize_t field) noexcept nogil:
    return table.cells + (variable * n_fields(s) + field) * table.stride


cdef inline void load_entries(Summary* s, Table table, Py_ssize_t variable,
                              Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t field
    for field in range(n_fields(s)):
        (<vec*>s)[field] = load(cell(s, table, variable, field) + i)


cdef inline void store_entries(Summary* s, Table table, Py_ssize_t variable,
                               Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t field
    for field in range(n_fields(s)):
        store(cell(s, table, variable, field) + i, (<vec*>s)[field])


cdef inline void get_entry(Summary* s, Table table, Py_ssize_t variable,
                           Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t field
    for field in range(n_fields(s)):
        (<vec*>s)[field] = splat(cell(s, table, variable, field)[i])


cdef inline void put_entry(Summary* s, Table table, Py_ssize_t variable,
                           Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t field
    for field in range(n_fields(s)):
        cell(s, table, variable, field)[i] = first_lane((<vec*>s)[field])


cdef inline double first_lane(vec v) noexcept nogil:
    return lanes(&v)[0]
