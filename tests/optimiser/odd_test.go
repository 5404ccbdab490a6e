package optimiser

import "testing"

// These mix features that the random nests lack.
func TestUnusualLoops(t *testing.T) {
	const pair = "struct __attribute__((may_alias)) pair { short low, high; T rest; } *p = (struct pair *)a, *q = (struct pair *)b;"
	tryExamples(t, "unsigned", map[string]example{
		"fields":          {"", pair + "for (int i = 0; i < len / 2; i++) { p[i].low = q[i].high + p[i + 1].high; p[i + 1].high = q[i].rest; }"},
		"whole_structs":   {"", pair + "for (int i = 0; i < len / 2; i++) { struct pair x = q[i]; x.high ^= p[i].low; p[i + 1] = x; }"},
		"mixed_widths":    {"", eachElement + "{ ((unsigned char *)a)[1] += b[i]; a[0] += 0x101; c[i] = a[0]; }"},
		"unaligned":       {"", eachElement + "{ T x; memcpy(&x, (char *)a + 3*i, 4); x = x * 3 + 1; memcpy((char *)a + 3*i + 6, &x, 4); }"},
		"rows_moved":      {"", eachRow + "{ memmove(a + i*w + 1, b + i*w, m * sizeof(T)); memset(c + i*w, i, m); }"},
		"local_array":     {"", "T h[41] = {0};" + eachElement + "h[idx[i]] += b[i]; for (int k = 0; k < 41; k++) a[k] = h[k];"},
		"local_per_row":   {"", eachRow + "{ T t[48];" + eachColumn + "t[j] = b[i*w + j];" + eachColumn + "a[i*w + j] = t[m - 1 - j] + t[j]; }"},
		"sized_per_row":   {"", eachRow + "{ T t[m + 1];" + eachColumn + "t[j] = b[i*w + j];" + eachColumn + "a[i*w + j] = t[m - 1 - j] + t[j]; }"},
		"returns_early":   {"", eachCell + "{ if (b[i*w + j] == 77 && j > 20) return i + total; a[0] += b[j]; total += c[j]; }"},
		"next_row":        {"", eachRow + "{" + eachColumn + "{ if (b[i*w + j] > 250) goto next; a[i] += c[j]; } a[i] = 0; next:; }"},
		"switched":        {"", eachElement + "switch (b[i] & 3) { case 0: total += c[i]; break; case 1: a[i] = 1; case 2: a[i + 1] += 2; }"},
		"with_an_atomic":  {"", eachRow + "{" + eachColumn + "a[0] += b[j]; __atomic_fetch_add(&a[i & 1], 1, __ATOMIC_RELAXED); }"},
		"with_a_volatile": {"", eachElement + "{ a[0] += b[i]; c[i] = *(volatile T *)a; }"},
		"last_value":      {"", "int at = -1;" + eachCell + "if (b[i*w + j] > 240) at = i * 64 + j; total = at;"},
		"argmax":          {"", "int at = 0;" + eachElement + "if (b[i] * c[i] > total) { total = b[i] * c[i]; at = i; } a[0] = at;"},
		"fibonacci":       {"", "T x = 1, y = 2;" + eachElement + "{ T z = x + y + b[i]; x = y; y = z; } total = x * 3 + y;"},
		"two_ends":        {"", "for (int i = 0, k = len - 1; i < k; i++, k--) { T x = a[i]; a[i] = b[k]; b[k] = x; }"},
		"transposed":      {"", eachRow + "for (int j = i + 1; j < n; j++) { T x = a[i*w + j]; a[i*w + j] = a[j*w + i]; a[j*w + i] = x; }"},
		"packed_triangle": {"", "int k = 0;" + eachRow + "for (int j = 0; j <= i; j++) { a[k] += a[k / 2] + b[j]; k++; }"},
		"by_division":     {"", "for (int i = 0; i < n * m; i++) a[i / m * w + i % m] += b[i % m];"},
		"circular":        {"", eachElement + "a[i & 15] += a[(i + 14) & 15] + b[i];"},
		"butterflies":     {"", "for (int h = 1; h < m * 8; h *= 2) for (int i = 0; i < 512; i += 2*h) for (int j = i; j < i + h; j++) { T x = a[j], y = a[j + h]; a[j] = x + y; a[j + h] = x - y; }"},
		"tiled":           {"", "for (int t = 0; t < len; t += 60) for (int i = t; i < (t + 64 < len ? t + 64 : len); i++) a[i] = a[i] * 3 + b[i];"},
		"insertion":       {"", "for (int i = 1; i < m; i++) { T x = a[i]; int j = i; for (; j > 0 && a[j - 1] > x; j--) a[j] = a[j - 1]; a[j] = x; }"},
		"knapsack":        {"", eachRow + "for (int j = 99; j >= idx[i]; j--) { T x = a[j - idx[i]] + b[i]; if (x > a[j]) a[j] = x; }"},
		"any_stride":      {"", eachRow + "a[i*w] = a[i*w + m] + a[(i + 1)*w] + 1;"},
		"wraps_at_32":     {"", "for (unsigned i = -n; i != (unsigned)m; i++) a[i + n] += a[(unsigned)(i + n + 1)] + b[i + n];"},
		"chosen_array":    {"", eachElement + "{ T *to = b[i] & 1 ? a : c; to[i + 1] = a[i] + c[i]; }"},
		"through_integer": {"", eachElement + "*(T *)((size_t)a + 4 * i + 4) = a[i] + b[i];"},
		"moving_row":      {"", eachRow + "{" + eachColumn + "ra[0][j] += rb[i][j]; ra[0]++; }"},
		"rows_exchanged":  {"", eachRow + "{ T *old = ra[i]; ra[i] = rb[i + 1]; rb[i + 1] = old;" + eachColumn + "ra[i][j + 1] += rb[i][j]; }"},
		"table_ends_early": {
			"", "T **few = rc + ROWS - 2; if (idx[0]) s->b = (T *)&s->n; s->n = idx[0] + 60;" +
				"for (int i = 0; i < s->n; i++) {" + eachColumn + "s->a[j] += few[i][j]; *s->b = 2; }",
		},
		"zero_divisor": {"", eachCell + "if (m < 3 && w) a[i*w + j] = b[j] / w; else if (idx[i]) a[i] += 100 / idx[i];"},
		"five_deep":    {"", "for (int t = 0; t < 2; t++)" + eachCell + "for (int k = 0; k < 2; k++) for (int l = k; l < 3; l++) a[i*w + j + k] += b[(i + l)*w + j] * c[t + l];"},
		"two_sums":     {"", "T odd = 0;" + eachRow + "{ T x = odd;" + eachColumn + "{ x += b[i*w + j]; total ^= x; } odd = x; } total += odd;"},
		"sum_is_seen":  {"", eachRow + "{ a[i] = total;" + eachColumn + "total += b[i*w + j]; c[i] = total; }"},
		"wide_numbers": {"", "unsigned __int128 x = 1;" + eachElement + "x = x * 0x100000001b3 + b[i]; total = x >> 70;"},
	})
}
