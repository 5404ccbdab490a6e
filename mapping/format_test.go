package mapping_test

import (
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/tests/testenv"
)

func storedSample() string { return string(testenv.OrPanic(os.ReadFile("testdata/absorbing_v1.map"))) }

func TestStoredSampleStillRuns(t *testing.T) {
	clean := storedSample()
	untidy := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n\r\n")
	for _, text := range []string{clean, untidy} {
		expectResults(t, testenv.OrPanic(mapping.Parse("sample.map", []byte(text))), absorbingResults)
	}
}

func TestTextRoundTrips(t *testing.T) {
	// This has every kind of actor, in two graphs. No preset defines its target scope.
	text := string(testenv.OrPanic(os.ReadFile("../ir/testdata/everything_v1.dfg")))
	everything := parseKernel(strings.ReplaceAll(text, ` scope "gpu":"block"`, ""))
	for _, k := range []*ir.Kernel{absorbing(), everything} {
		m := mapOn(t, k, open("mesh4x4", "slots=3"))
		text := testenv.OrPanic(mapping.Marshal(m))
		parsed := testenv.OrPanic(mapping.Parse("test.map", text))
		if !reflect.DeepEqual(parsed.Configurations, m.Configurations) || parsed.Fabric.Digest() != m.Fabric.Digest() {
			t.Errorf("%s changed on the way through\n%s", k.Host.Name, text)
		}
		if again := testenv.OrPanic(mapping.Marshal(parsed)); string(again) != string(text) {
			t.Errorf("%s printed differently the second time", k.Host.Name)
		}
	}
}

func TestParseSaysWhereAndWhy(t *testing.T) {
	sample := storedSample()
	for _, test := range []struct {
		old, new, cause string
		hasLine         bool
	}{
		{"weft-mapping 1", "weft-mapping 3", "use a newer weft", true},
		{"weft-mapping 1", "weft-graph 1", "not a mapping file", true},
		{"rows: 3", "rows: many", "rows", true},
		{"= stream slt", "= streem slt", "streem", true},
		{"slot 1 at r2c2", "slot 1 at r9c9", "no node", true},
		{"slot 1 at", "slot 7 at", `expected "slot 1`, true},
		{"actor 0: start", "actor 0: stop", "not a kind of instruction", true},
		{"trigger from 0\n", "gate from 0\n", `expected "trigger from`, true},
		{"  link ", "  link x", `expected "link N`, true},
		{"b=31", "b=30", "does not carry the actor's input", false},
	} {
		before, _, found := strings.Cut(sample, test.old)
		if !found {
			t.Fatalf("the sample lacks %q", test.old)
		}
		want := ir.Position{File: "bad.map"}
		if test.hasLine {
			want.Line = int32(strings.Count(before, "\n") + 1)
		}
		_, err := mapping.Parse("bad.map", []byte(strings.Replace(sample, test.old, test.new, 1)))
		if located, ok := errors.AsType[*ir.Error](err); !ok || located.Pos != want || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%q: got %v, want %q at %s", test.new, err, test.cause, want)
		}
	}
}

func TestJunkIsRefusedWithoutACopy(t *testing.T) {
	const size = 16 << 20
	sample := storedSample()
	for _, test := range []struct{ after, junk, cause string }{
		{"", "x", "not a mapping file"},
		{"weft-mapping 1\n", "x", "a line of more than"},
		{"\nfabric\n", "| x\n", "the section has more than"},
		{"configuration 0\n", "slot", "a line of more than"},
		{"configuration 0\n", "link 1\n", "the fabric has only 136 links"},
	} {
		before, _, _ := strings.Cut(sample, test.after)
		text := []byte(before + test.after + strings.Repeat(test.junk, size/len(test.junk)))
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		_, err := mapping.Parse("junk.map", text)
		runtime.ReadMemStats(&end)
		if err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%q after %q: got %v, want %q", test.junk, test.after, err, test.cause)
		}
		if allocated := end.TotalAlloc - start.TotalAlloc; allocated > size/2 {
			t.Errorf("%q after %q: refusing it allocated %d bytes", test.junk, test.after, allocated)
		}
	}
}

func TestParseRefusesEveryTruncation(t *testing.T) {
	sample := strings.TrimSpace(storedSample())
	for length := len(sample) - 1; length >= 0; length -= 23 {
		if _, err := mapping.Parse("short.map", []byte(sample[:length])); err == nil {
			t.Errorf("the first %d bytes were accepted", length)
		}
	}
}
