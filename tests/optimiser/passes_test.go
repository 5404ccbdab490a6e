package optimiser

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randnest"
	"github.com/weft/weft/tests/testenv"
)

// example is the body of a kernel, as [randnest.Of] takes it, with what its calls must
// reach. A name after "!" must not be reached.
type example struct {
	reaches, body string
}

const (
	eachElement = "for (int i = 0; i < len; i++) "
	eachRow     = "for (int i = 0; i < n; i++) "
	eachColumn  = "for (int j = 0; j < m; j++) "
	eachCell    = eachRow + eachColumn
)

// tryExamples runs each one on all the harness's calls, with its firings shuffled.
func tryExamples(t *testing.T, element string, examples map[string]example) {
	t.Parallel()
	bodies := map[string]string{}
	for name, e := range examples {
		bodies[name] = e.body
	}
	s := compileGenerated(t, testenv.Tool(t, "clang-19"), t.Name()+".c", randnest.Of(element, bodies))
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		t.Run(name, func(t *testing.T) {
			s.expect(t, name, runtime.Options{On: runtime.DFG, Seed: 1}, examples[name].reaches)
		})
	}
}

func (s subject) expect(t *testing.T, kernel string, options runtime.Options, reaches string) *runtime.KernelStats {
	t.Helper()
	stats, err := s.run(t, kernel, options)
	if err != nil {
		t.Fatal(err)
	}
	got := reached(stats)
	for want := range strings.FieldsSeq(reaches) {
		if name, forbidden := strings.CutPrefix(want, "!"); got[name] == forbidden && !onlyResultsCount() {
			t.Errorf("want %s, but it reached %v", want, slices.Sorted(maps.Keys(got)))
		}
	}
	return stats
}

func TestDependencesAndVersions(t *testing.T) {
	tryExamples(t, "unsigned", map[string]example{
		"even_and_odd":   {"!serial", eachElement + "a[2*i] = a[2*i + 5] + 1;"},
		"far_behind":     {"serial", eachElement + "a[i + 9] = a[i] * 3 + 1;"},
		"mirrored":       {"disambiguated", eachElement + "a[i] += a[len - i] * 3;"},
		"byte_of_a_word": {"serial", eachElement + "a[i + 1] = ((unsigned char *)a)[4*i + 3] * 0x1010101u + 0x7000000;"},
		"inside_a_word":  {"", eachElement + "{ a[i] = b[i] * 0x1010101u; ((unsigned char *)a)[4*i + 2] = i; }"},
		"indirect":       {"updated_in_bank", eachElement + "a[idx[i]] += b[i];"},
		"flat_rows":      {"wide cautious", eachCell + "a[i*w + j] = a[i*w + j] * 3 + b[j];"},
		"triangle":       {"narrow", eachRow + "for (int j = 0; j < i; j++) a[i*w + j] = a[j*w + i] + 1;"},
		"narrow_index":   {"", eachElement + "a[128 + (signed char)i] += a[128 + (signed char)(i + 250)];"},
		"two_arrays":     {"wide cautious", eachElement + "a[i] = b[i] * 3 + 1;"},
		"last_and_first": {"cautious", eachElement + "a[i] = b[len - 1 - i] / 3 + b[i];"},
		"in_place":       {"", eachElement + "{ T x = b[i]; a[i] = x / 3; total += x; }"},
		"global":         {"cautious", eachElement + "a[i + 3] = grid[4096 + i] + 1;"},
		"swapping":       {"cautious", "for (int t = 0; t < n % 4; t++) {" + eachElement + "a[i + 1] = b[i] + b[i + 2]; T *old = a; a = b; b = old; }"},
		"merging":        {"", "for (int t = 0; t < n % 4; t++) {" + eachElement + "a[i + 1] = b[i] + 1; b = a; }"},
		"in_a_struct":    {"fast_copy cautious_copy", "for (int i = 0; i < s->len; i++) s->a[i] = s->b[i] + 1;"},
		"table_of_rows":  {"fast_copy cautious_copy", eachCell + "ra[i][j] = rb[i][j] + 1;"},
		"rows_to_vector": {"fast_copy cautious_copy", eachCell + "ra[0][j] += rb[i][j];"},
		"last_row_meets": {"cautious_copy", "rb[n] = ra[0]++; for (int i = 0; i <= n; i++)" + eachColumn + "ra[0][j] += rb[i][j];"},
		"bound_is_stored": {
			"", "T *to = n & 1 ? (T *)&s->len : a; int most = len ? 1 : 0; for (int i = 0; i < s->len; i++) { to[i < most ? i : 0] /= 2; s->b[i]++; }",
		},
	})
}

func TestMemoryTraffic(t *testing.T) {
	tryExamples(t, "unsigned", map[string]example{
		"promoted":         {"promoted", eachElement + "«a[0]› += ‹b[i]›;"},
		"hoisted":          {"hoisted", eachElement + "«a[i]› = ‹b[i]› + ‹c[3]›;"},
		"met_by_another":   {"!promoted", eachElement + "{ a[7] += b[i]; a[i] ^= 5; }"},
		"seldom_stored":    {"promoted", eachElement + "if (‹b[i]› == 999 || (n < 9 && ‹b[i]› > 99)) «a[0]› = i;"},
		"never_loaded":     {"", eachElement + "{ «a[i]› = i; if (‹b[i]› > 999) «a[i]› += ‹c[0]›; }"},
		"only_read":        {"promoted", eachElement + "{ T x = ‹a[0]›; «c[i]› = x; if (‹b[i]› > 999) «a[0]› = x + 1; }"},
		"under_a_flag":     {"", eachElement + "{ «a[i]› = i; if (m > 40) «c[0]› += ‹b[i]›; }"},
		"all_but_itself":   {"promoted", eachCell + "if (j != i) «a[i]› += ‹b[j]› / (j + 1);"},
		"forwarded":        {"reused", eachElement + "{ a[i] = b[i] + 1; c[i] = 7; total += a[i]; }"},
		"changed_between":  {"", eachElement + "{ a[i] = b[i]; a[i + idx[i] % 2] = 7; total += a[i]; }"},
		"changed_in_loop":  {"", eachRow + "{ a[i] = 5;" + eachColumn + "{ c[j] += a[i]; a[j] += 2; } }"},
		"read_between":     {"", eachElement + "{ a[i] = 1000; total += a[i + idx[i] % 2]; a[i] = 2; }"},
		"carried_store":    {"reused", eachElement + "«a[i + 3]› = ‹a[i]› * 3 + ‹b[i]›;"},
		"carried_load":     {"reused", eachElement + "«a[i]› = ‹b[i]› + ‹b[i + 1]› * ‹b[i + 2]›;"},
		"overwritten_late": {"", eachElement + "{ a[i + 3] = a[i] + 1; a[i + idx[i] % 4] = i; }"},
		"reloaded":         {"wide", "T before = b[0];" + eachElement + "{ T now = b[i + 1]; a[i] = now / (before | 1); before = now; }"},
		"not_reloaded":     {"", "T before = a[0];" + eachElement + "{ T now = a[i + 1]; a[i + 1] = now / (before | 1); before = now; }"},
		"other_start":      {"", "T before = b[5];" + eachElement + "{ T now = b[i + 1]; a[i] = now / (before | 1) + before; before = now; }"},
		"rows_from_zero":   {"copied", "int from = 0;" + eachElement + "{ T x = 0; for (int k = from; k < idx[i]; k++) x += b[k]; a[i] = x; from = idx[i]; }"},
		"rows_from_before": {"", "T from = 3;" + eachRow + "{ T to = b[2*i], x = 0; for (T k = from % 8; k < to % 16; k++) x += c[k]; a[i] = x; from = to; }"},
		"crossing":         {"hoisted", eachRow + eachColumn + "a[i*w + j] += a[i*w + n] * 3 + 1;"},
		"crossing_back":    {"", eachRow + "for (int j = m - 1; j >= 0; j--) a[i*w + j] += a[i*w + i] * 3 + 1;"},
		"uncounted_rows":   {"", "for (int i = 0; idx[i]; i++)" + eachColumn + "a[i*w + j] = b[i*w + j] + b[i*w + j + 1] + b[i*w + j + 3];"},
		"uncounted_chain":  {"", "for (int i = 0; idx[i]; i++)" + eachColumn + "a[i*w + j + 2] = a[i*w + j] + b[j];"},
	})
}

func TestCountsAndRecurrences(t *testing.T) {
	tryExamples(t, "unsigned", map[string]example{
		"in_threes":     {"", "for (int i = 1; i <= len; i += 3) a[i] += i;"},
		"downwards":     {"", "for (int i = len; i > 0; i -= 2) a[i] += i;"},
		"by_a_variable": {"", "for (int i = 0; i < len; i += 1 + (w & 3)) a[i] += i;"},
		"wrapping":      {"", "for (unsigned char i = n; i != (unsigned char)m; i += 5) a[i] += i;"},
		"until_equal":   {"", "for (unsigned i = n, end = n + 6*m + idx[22]; i != end; i += 6) a[i] += i;"},
		"between_ends":  {"", "T *p = a; for (const T *q = b; q != b + len; q++) *p++ = *q + 1; total = p - a;"},
		"second_index":  {"", "int k = 0;" + eachCell + "{ a[k] = b[j]; k += 2; } total = k;"},
		"set_later": {
			"", "T before;" + eachRow + "{ T now = b[i], x = now;" + eachColumn + "{ a[i*w + j] = x; if (i > 0 && c[j] & 1) x = before; } before = now; }",
		},
		"guarded_sum":   {"regrouped", eachElement + "if (b[i] & 1) total += c[i] / b[i];"},
		"guarded_minus": {"", eachElement + "if (b[i] & 1) total = c[i] - total; else if (b[i] & 2) total -= c[i];"},
		"nested_sum":    {"regrouped", eachCell + "total += b[i*w + j];"},
		"product":       {"", eachElement + "if (b[i] & 1) total *= c[i] / b[i] | 1;"},
		"least":         {"", "total = -1;" + eachElement + "{ T x = b[i] * c[i] + 9; if (x < total) total = x; }"},
		"hash":          {"regrouped", eachElement + "total = (total + b[i]) * 31 - c[i];"},
		"alignment":     {"regrouped", "int best = n;" + eachElement + "{ best += 2; if (idx[i] < best) best = idx[i]; a[i] = best; }"},
		"copied_sum":    {"copied", eachElement + "for (int k = 0; k < idx[i] / 4; k++) total += b[k];"},
		"running_sum":   {"!copied", eachElement + "{ total += b[i]; a[i] = total; }"},
	})
}

func TestLoopsSideBySide(t *testing.T) {
	tryExamples(t, "float", map[string]example{
		"short_inside":  {"unrolled_whole", eachElement + "{ T x = 0; for (int k = 1; k < 6; k++) x = x / 2 + ‹b[i + k]›; «a[i]› = x; }"},
		"row_sums":      {"jammed", eachRow + "{ T x = 0;" + eachColumn + "x += ‹b[i*w + j]› * ‹c[j]›; «a[i]› = x; }"},
		"product":       {"wide", eachCell + "for (int k = 0; k < n / 2; k++) a[i*w + j] += b[i*w + k] * c[k*w + j];"},
		"uneven_rows":   {"copied", eachElement + "{ T x = 0; for (int k = 0; k < idx[i] / 4; k++) x += ‹b[k]›; «a[i]› = x; }"},
		"ordered_sum":   {"!copied", eachElement + "total += b[i] * c[i];"},
		"ordered_rows":  {"", eachRow + "{ T x = 0;" + eachColumn + "x += b[i*w + j]; total = total / 3 + x; }"},
		"fed_forward":   {"!jammed", eachRow + "{ T x = total;" + eachColumn + "x = x / 2 + b[i*w + j]; total = x; }"},
		"wavefront":     {"skewed", eachCell + "«a[(i + 1)*w + j + 1]› = (‹a[(i + 1)*w + j]› + ‹a[i*w + j + 2]›) * 0.4f;"},
		"slanted":       {"skewed", eachCell + "a[(i + 1)*w + j + 1] = (a[(i + 1)*w + j] + a[i*w + j + 3]) * 0.4f;"},
		"triangle_sums": {"", eachRow + "{ T x = 0; for (int j = 0; j < m - i; j++) x += b[j]; a[i] = x; }"},
		"too_steep":     {"!skewed", eachCell + "a[(i + 1)*w + j + 1] = (a[(i + 1)*w + j] + a[i*w + j + 4]) * 0.4f;"},
		"row_by_row":    {"!copied", eachRow + "{ T x = a[i];" + eachColumn + "x = x / 2 + b[j]; a[i + 1] = x; }"},
		"column_sums":   {"interchanged", eachCell + "«a[j]› += ‹b[i*w + j]›;"},
		"diagonals":     {"!interchanged", eachColumn + eachRow + "a[i*64 + j + 1] = a[(i + 1)*64 + j] / 2 + b[i*64 + j];"},
		"signed_zero":   {"", "total = -0.0f;" + eachElement + "if (b[i] > 99) total += c[i] / b[i];"},
	})
}
