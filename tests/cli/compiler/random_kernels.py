"""Seeded random OpenCL C without undefined behaviour or races, and so with one right result."""

import random

TABLE, SLOTS = 1024, 8
SUB_GROUP_CALLS = """
uint sub_group_query(int kind) __asm__("falx.sub_group_query");
void sub_group_barrier(void) __asm__("falx.sub_group_barrier");
uint shuffle_lanes(uint value, uint operand, int mode) __asm__("falx.shuffle");
ulong ballot(int vote) __asm__("falx.ballot");
"""
PREAMBLE = f"""
#define TABLE {TABLE}
#define SLOTS {SLOTS}
uint exchange(local uint *shared, uint own, uint value, uint from)
{{
    shared[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[from];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}}
void add_by_retries(volatile global uint *sum, uint term)
{{
    uint seen = *sum, expected;
    do
        expected = seen;
    while ((seen = atomic_cmpxchg(sum, expected, expected + term)) != expected);
}}
typedef struct {{ uint at[3]; }} triple;
"""
HEAD = """
kernel void NAME(global uint *out, global const uint *in, int n, int m)
{
    int x = get_global_id(0), y = get_global_id(1), count = get_global_size(0) * get_global_size(1);
    int i = y * get_global_size(0) + x;
    uint v0 = in[i % TABLE], v1 = i, v2 = n, v3 = 0;
    uint kept[6] = {0};
    uint4 quad = (uint4)(v0, v1, 2, 3);
    float real = x;
"""
GROUP_HEAD = """
    local uint shared[256], tally;
    uint size = get_local_size(0) * get_local_size(1);
    uint own = get_local_id(1) * get_local_size(0) + get_local_id(0);
    if (own == 0)
        tally = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
"""
# Each work-item's own cells, in the parts of `out`. Its last word takes atomic sums.
CELLS = [
    "out[{k} * count + i]",
    "out[SLOTS * count + i * SLOTS + {k}]",
    "out[(2 * SLOTS + {k}) * count + count - 1 - i]",
    "out[(3 * SLOTS + {k}) * count + (i * 1009 + n) % count]",
    "((global uchar *)(out + 4 * SLOTS * count))[{k} * count + i]",
    "((global ushort *)(out + 5 * SLOTS * count))[({k} * count + i) * 2]",
    "((global ulong *)(out + 6 * SLOTS * count))[{k} / 2 * count + i]",
]
PARTS = len(CELLS) + 2


def output_words(items):
    return PARTS * SLOTS * items + 1


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def fill(self, forms, depth):
        """Each letter in braces becomes a random piece of its kind."""
        pieces = {
            "i": lambda: self.index(depth - 1),
            "v": lambda: self.value(depth - 1),
            "c": lambda: self.condition(depth - 1),
            "u": self.uniform,
            "t": lambda: self.in_table(depth - 1),
            "p": self.cell,
            "s": lambda: str(self.random.randrange(1, 8)),
            "w": lambda: f"v{self.random.randrange(4)}",
        }
        first, *rest = self.random.choice(forms).split("{")
        return first + "".join(pieces[part[0]]() + part[2:] for part in rest)

    def uniform(self):
        constant = str(self.random.choice([0, 1, 2, 3, 7, 16, 31, 100, 255, 256]))
        return self.random.choice(["n", "m", "(n - 38)", constant, *self.uniform_counters])

    def index(self, depth):
        """An int, far from overflowing, that often goes up by a fixed step from item to item."""
        if depth <= 0:
            leaves = ["x", "x", "i", "i", "y", self.uniform(), *self.counters]
            return self.random.choice(leaves + ["(int)own"] * self.has_group)
        forms = [
            *["({i} + {u})", "({i} - {u})", "({u} - {i})", "({i} + {i})", "({i} * {s})"] * 2,
            *["min({i}, {u})", "max({i}, {u})", "clamp({i}, {s}, 200)", "~{i}"],
            *["(int)min((uint){i}, (uint)n)", "({u} == 1 ? {i} : {i})", "({c} ? {i} : {i})"],
            *["(int)(uchar){i}", "(int)(char){i}", "(int)(ushort){i}", "({i} >> {s})"],
            *["({i} / ({u} | 1))", "({i} % ({u} | 1))", "({i} / 64)", "({i} % 96)", "({i} / n)"],
            *["({i} & 127)", "({i} & ~63)", "({i} & {u})", "({i} ^ {s})", "({i} * 4 | 1)"],
            *["(int)((uint){i} % m)", "(int)({v} % 61)", "(int)((long)((uint){i} - 9) >> 26)"],
            *["({i} + ({i} != {u}))", "({i} < {u} ? {u} : {i})", "({i} / n / m)", "({i} % 16)"],
            *["({i} / 16)", "({i} / m % n)"],
        ]
        return self.fill(forms, depth)

    def in_table(self, depth):
        forms = ["{i} & (TABLE - 1)", "(uint){i} % m", "clamp({i}, 0, TABLE - 1)", "(uchar){i}"]
        return self.fill([*forms, "(char){i} + 128", "x + {s}", "3 * x", "500 - x"], depth + 1)

    def cell(self):
        return self.random.choice(CELLS).format(k=self.fill(["{s}", "({u} & 7)", "({w} & 7)"], 0))

    def value(self, depth):
        if depth <= 0:
            return self.fill(["{w}", "{w}", "{w}", "(uint){i}", "quad.y"], 1)
        forms = [
            *["in[{t}]", "(uint){i}", "AT({i})", "({v} + {v})", "({v} ^ {v})", "({v} * {v})"] * 2,
            *["((global const uchar *)in)[{t}]", "(uint)((global const short *)in)[{t}]"],
            *["(uint)(((global const ulong *)in)[({t}) / 2] >> 9)", "(uint){p}", "{w}"],
            *["kept[{v} % 6]", "kept[(uint){u} % 6]", "({c} ? {v} : {v})", "popcount({v})"],
            *["({v} / ({v} | 1))", "({v} % ({v} >> 20 | 1))", "(uint)((int){v} / ({i} | 1))"],
            *["(uint)(((ulong){v} << 8) / ({v} | 1))", "mul_hi({v}, {v})", "rotate({v}, {v})"],
            *["(uint)sqrt((float){v})", "(uint)({v} * 0.25 + 1)", "as_uint(real)", "clz({v})"],
            *["(quad.x + quad.w)", "((uint *)&quad)[{v} & 3]", "as_uchar4({v}).z"],
        ]
        return f"((uint){self.fill(forms, depth)})"

    def condition(self, depth):
        forms = ["({i} < {u})", "({i} >= {i})", "({i} == {u})", "({v} & 1)", "({u} > {u})"]
        forms += ["({v} < {v})", "(x < n)"]
        return self.fill(forms + ["({c} && {c})", "({c} || {c})"] * (depth > 0), depth)

    def simple(self, together):
        forms = [
            *["{w} = {v};", "{w} += {v};", "{p} = {v};", "{p} += {v};"] * 3,
            *["kept[{v} % 6] = {v};", "kept[(uint){u} % 6] += {v};", "real = real / 2 + {i};"],
            *["quad += vload4(({t}) / 4, in);", "quad = quad.wxyz * {v};", "quad.z = {v};"],
            *["quad.xyz ^= vload3(x, in);", "quad = {c} ? quad : quad.yyxz;"],
            "((global uint4 *)(out + 7 * SLOTS * count))[i] = quad;",
            "atomic_add(&out[9 * SLOTS * count], {v});",
            "add_by_retries(&out[9 * SLOTS * count], {v});",
            "((global triple *)(out + 7 * SLOTS * count + 4 * count))[i] ="
            "((global const triple *)in)[({t}) / 4];",
            "((triple *)kept)[{v} & 1] = ((global const triple *)in)[x];",
        ]
        if self.has_group:
            forms += ["atomic_add(&tally, {v});"]
        if self.has_group and together:
            forms += ["{w} = exchange(shared, own, {v}, {v} % size);"] * 6
        return self.fill(forms, self.random.randrange(1, 4))

    def jump(self):
        forms = ["goto end;", "return;"]
        return self.random.choice(forms + ["break;", "continue;"] * 3 * bool(self.counters))

    def loop(self, depth, together):
        self.names += 1
        name, is_uniform = f"k{self.names}", self.random.random() < 0.5
        forms = ["@ = 0; @ < {u} % 5; @++"] if is_uniform else ["@ = 0; @ < {v} % 5; @++"]
        if not is_uniform:
            forms += ["@ = {i} % 300; @ < 300; @ += m", "@ = x; @ < 90; @ += n", "@ = x % 4; @--;"]
        head = self.fill(forms, 2).replace("@", name)
        self.counters.append(name)
        self.uniform_counters += [name] * is_uniform
        body = self.block(depth - 1, together and is_uniform)
        self.counters.pop()
        self.uniform_counters = [other for other in self.uniform_counters if other != name]
        return f"for (int {head}) {body}"

    def statement(self, depth, together):
        """`together` promises that the whole group comes here, and goes on from here."""
        pick = self.random.randrange(11) if depth else 0
        if pick < 4:
            return self.simple(together)
        if pick < 6:
            return self.loop(depth, together)
        if pick == 6 and not self.has_group:
            return f"if ({self.condition(1)}) {self.jump()}"
        if pick == 7:
            cases = [f"case {k}: {self.block(depth - 1, False)}" for k in range(3)]
            return f"switch ({self.value(1)} % 4) {{ {cases[0]} {cases[1]} break; {cases[2]} }}"
        is_uniform = pick == 8
        condition = self.fill(["{u} > {u}"], 0) if is_uniform else self.condition(2)
        sides = [self.block(depth - 1, together and is_uniform) for _ in range(1 + pick % 2)]
        return f"if ({condition}) " + " else ".join(sides)

    def block(self, depth, together):
        count = self.random.randrange(1, 4)
        return "{\n" + "\n".join(self.statement(depth, together) for _ in range(count)) + "\n}"

    def kernel(self, name):
        self.counters, self.uniform_counters = [], []
        self.has_group = self.random.random() < 0.35
        text = HEAD.replace("NAME", name) + GROUP_HEAD * self.has_group
        if not self.has_group and self.random.random() < 0.5:
            text += f"if ({self.fill(['x >= m', '{i} < {u}', 'x < 3 || y > 4'], 2)}) return;\n"
        text += self.block(3, True) + self.block(2, True) + "\nend:\n"
        if self.has_group:
            text += "barrier(CLK_LOCAL_MEM_FENCE); v3 += tally;\n"
        results = ["v0", "v1", "v2", "v3", "kept[v0 % 6]", "quad.x ^ quad.z", "as_uint(real)"]
        for slot, value in enumerate(results):
            if self.random.random() < 0.6:
                text += f"out[(8 * SLOTS + {slot}) * count + i] = {value};\n"
        return text + "}\n"

    def program(self, count):
        guarded = "#define AT(index) ({ int at = index; at >= 0 && at < m ? in[at] : 7u; })\n"
        return PREAMBLE + guarded + "".join(self.kernel(f"k{k}") for k in range(count))
