"""Seeded random kernels whose sub-groups go their own ways, each with a model in NumPy.

A piece of a kernel is its text, and a function that does the same to all work-items at once."""

import random

import numpy as np
from random_kernels import SUB_GROUP_CALLS

HEAD = """
kernel __attribute__((intel_reqd_sub_group_size(WIDTH)))
void NAME(global uint *out, global uint *board, uint n)
{
    local uint near[1024], lock, tally;
    uint x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint own = (z * get_local_size(1) + y) * get_local_size(0) + x;
    uint i = get_group_id(0) * size + own;
    uint count = sub_group_query(4), id = sub_group_query(3), lane = sub_group_query(2);
    uint members = sub_group_query(1), width = get_max_sub_group_size();
    uint v0 = i * 2654435761u, v1 = x + 100 * y + 10000 * z, v2 = n;
    global uint *far = board + i - own;
    far[own] = 0;
"""
GROUP_HEAD = "near[own] = 0; if (own == 0) lock = tally = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
FINISH = "{ out[i] = v0 ^ v1 * 3 ^ v2 * 5; return; }"
# Each changes no result. The first two keep a region from being vectorised.
HINDRANCES = [
    "while (atomic_cmpxchg(&lock, 0, 1)); tally += v0; atomic_xchg(&lock, 0);",
    "{ uint k = v1 & 7; if (k & 1) goto odd@;"
    "while (k < 20) { atomic_inc(&tally); k += 3; odd@: k += atomic_or(&tally, 0) % 2 + 1; } }",
    'if (n == 12345) printf("%u", v0);',
    "{ uint big[5000]; for (uint k = 0; k < n; k++) big[(k * 131 + own) % 5000] = v0 + k;"
    "v0 = big[(n / 2 * 131 + own) % 5000] - n / 2; }",
]


class Launch(dict):
    """The kernel's variables, with a row for each work-group."""

    def __init__(self, groups, shape, width, n):
        size = int(np.prod(shape))
        i = np.arange(groups * size, dtype=np.uint32).reshape(groups, size)
        own, zero = i % size, i * 0
        x, y, z = own % shape[0], own // shape[0] % shape[1], own // (shape[0] * shape[1])
        self.update(x=x, y=y, z=z, own=own, i=i, n=zero + n, size=zero + size, width=zero + width)
        self.update(id=own // width, lane=own % width, count=zero + -(-size // width))
        self.update(members=np.minimum(width, size - own // width * width))
        self.update(v0=i * np.uint32(2654435761), v1=x + 100 * y + 10000 * z, v2=zero + n)
        self.update(near=zero, far=zero, out=zero)
        self.alive = zero == 0

    def set(self, name, value, active):
        self[name] = np.where(active & self.alive, value, self.get(name, 0)).astype(np.uint32)

    def of_lane(self, values, lane, active):
        """0 from a work-item that is absent."""
        offers = np.pad(np.where(active & self.alive, values, 0), ((0, 0), (0, 64)))
        return np.take_along_axis(offers, self["own"] - self["lane"] + lane, 1)

    def shuffle(self, values, operand, mode, active):
        lane, width = self["lane"].astype(np.int64), self["width"]
        source = [operand % width, lane + operand, lane - operand, (lane ^ operand) % width][mode]
        return self.of_lane(
            values, np.where((source >= 0) & (source < width), source, lane), active
        )

    def ballot(self, votes, active):
        lanes = range(self["width"][0, 0])
        return sum(self.of_lane(votes, k, active).astype(np.uint64) << np.uint64(k) for k in lanes)

    def __call__(self, text):
        """But for divisions, the expressions read the same in both languages."""
        return eval(text.replace("/", "//"), {}, self) + self["own"] * 0

    def finish(self, active):
        self.set("out", self("v0 ^ v1 * 3 ^ v2 * 5"), active)
        self.alive &= ~active


def in_order(pieces):
    def run(launch, active):
        for _, piece in pieces:
            piece(launch, active)

    return "{\n" + "\n".join(text for text, _ in pieces) + "\n}", run


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = 0

    def variable(self):
        return f"v{self.random.randrange(3)}"

    def value(self):
        other = self.pick(["lane", "id", "members", "count", "x", "y", "z", "own", "width", "i"])
        return f"({self.variable()} * 7 {self.pick('+^')} {self.variable()} / 8 + {other})"

    def name(self):
        self.names += 1
        return f"k{self.names}"

    def assignment(self):
        to, value, test = self.variable(), self.value(), f"{self.value()} % 3 != 0"
        return (
            f"if ({test}) {to} = {value};",
            lambda launch, active: launch.set(to, launch(value), active & (launch(test) != 0)),
        )

    def shuffle(self):
        to, value, mode = self.variable(), self.value(), self.random.randrange(4)
        operand = self.pick(["0", "1", "5", "16", "33", "n % 8", "id", "v0", "v1 % 9", "lane / 2"])

        def run(launch, active):
            moved = launch.shuffle(launch(value), launch(operand), mode, active)
            launch.set(to, launch[to] + moved, active)

        return f"{to} += shuffle_lanes({value}, {operand}, {mode});", run

    def ballot(self):
        to, vote = self.variable(), f"{self.value()} & {self.pick([1, 6, 256])}"

        def run(launch, active):
            bits = launch.ballot(launch(vote) != 0, active)
            launch.set(to, launch[to] + (bits % np.uint64(1000003)).astype(np.uint32), active)

        return f"{to} += ballot({vote}) % 1000003;", run

    def exchange(self, barrier, memory, source):
        to, value = self.variable(), self.value()

        def run(launch, active):
            launch.set(memory, launch(value), active)
            launch.set(to, np.take_along_axis(launch[memory], launch(source), 1), active)

        return f"{memory}[own] = {value}; {barrier}; {to} = {memory}[{source}]; {barrier};", run

    def early_return(self):
        test = self.pick([f"{self.value()} % 11 == 0", "lane == 0", "own > n", "id == 1"])
        return (
            f"if ({test}) {FINISH}",
            lambda launch, active: launch.finish(active & (launch(test) != 0)),
        )

    def branch(self, depth):
        test = self.pick(["id % 2", "members % 8", "(id + n) % 3"])
        sides = [self.block(depth, False) for _ in range(2)]

        def run(launch, active):
            sides[0][1](launch, active & (launch(test) != 0))
            sides[1][1](launch, active & (launch(test) == 0))

        return f"if ({test}) {sides[0][0]} else {sides[1][0]}", run

    def loop(self, depth, together):
        """All go round while any has rounds left."""
        name, rounds = self.name(), self.pick(["n % 4", "id % 3", "(x + y) % 4"])
        text, body = self.block(depth, together and rounds == "n % 4")
        test = f"{name} < {rounds}"

        def run(launch, active):
            launch.set(name, 0, active)
            while (active := active & (launch.ballot(launch(test), active) != 0)).any():
                body(launch, active)
                launch.set(name, launch[name] + 1, active)

        condition = f"ballot({test})" if "x" in rounds else test
        return f"for (uint {name} = 0; {condition}; {name}++) {text}", run

    def statement(self, depth, together):
        """`together` promises that all of the group that has not returned comes here."""
        memory = self.pick(["far", "near"] if self.has_group else ["far"])
        neighbour = "own - lane + (lane + n) % members"
        makers = [self.assignment, self.shuffle, self.shuffle, self.ballot] * 2
        makers += [lambda: self.exchange("sub_group_barrier()", memory, neighbour)] * 2
        makers += [self.early_return]
        if self.has_group and together:
            makers += [lambda: self.exchange("barrier(3)", memory, "(own + 37) % size")] * 3
        if self.hindrance:
            makers += [lambda: (self.hindrance.replace("@", self.name()), lambda *_: None)] * 3
        if depth:
            makers += [lambda: self.branch(depth - 1), lambda: self.loop(depth - 1, together)] * 3
        return self.pick(makers)()

    def block(self, depth, together):
        count = self.random.randrange(1, 4) + 2 * (depth == 2)
        return in_order([self.statement(depth, together) for _ in range(count)])

    def kernel(self, name, width, hindrance=None):
        """Gives its source, and a function from a launch's shape to its results."""
        self.hindrance = hindrance
        self.has_group = self.random.random() < 0.6 or "tally" in (hindrance or "")
        text, run = self.block(2, True)

        def model(groups, shape, n):
            launch = Launch(groups, shape, width, n)
            run(launch, launch.alive.copy())
            launch.finish(launch.alive.copy())
            return launch["out"].ravel()

        head = HEAD.replace("NAME", name).replace("WIDTH", str(width))
        return f"{head}{GROUP_HEAD * self.has_group}{text}\n{FINISH}\n}}\n", model


def program(seed, widths):
    generator = Generator(seed)
    hindrances = [None] * (len(widths) - 2) + generator.random.sample(HINDRANCES, 2)
    kernels = [
        generator.kernel(f"k{k}", *one)
        for k, one in enumerate(zip(widths, hindrances, strict=True))
    ]
    return SUB_GROUP_CALLS + "".join(text for text, _ in kernels), [model for _, model in kernels]
