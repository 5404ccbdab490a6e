package fabric_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

const starPath = "testdata/star_v1.yaml"

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func open(t failer, name string, overrides ...string) *fabric.Fabric {
	t.Helper()
	f, err := fabric.Open(name, overrides)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// picture draws a grid, with # for the nodes that have a property.
func picture(f *fabric.Fabric, has func(fabric.Node) bool) string {
	_, cols, _ := f.Grid()
	var rows []string
	for row := range slices.Chunk(f.Nodes, cols) {
		line := ""
		for _, node := range row {
			line += map[bool]string{true: "#", false: "."}[has(node)]
		}
		rows = append(rows, line)
	}
	return strings.Join(rows, " ")
}

func hasPort(n fabric.Node) bool { return n.MemoryPort }

func TestUnit8x8KeepsItsPinnedLimits(t *testing.T) {
	f := open(t, "unit8x8")
	equal(t, "ports", picture(f, hasPort), strings.TrimSpace(strings.Repeat("#......# ", 8)))
	equal(t, "links", len(f.Links), 2*7*8*2*4)
	equal(t, "hops", f.HopsPerCycle, 3)
	equal(t, "memory", f.Memory, fabric.Memory{Banks: 8, Interleave: 8, LoadLatency: 2, StoreLatency: 1, AtomicLatency: 2})
	for _, n := range f.Nodes {
		equal(t, n.Name, []int{n.Slots, n.QueueDepth, n.Credits, n.ControlLatency}, []int{16, 8, 80, 1})
		equal(t, n.Name, n.OpLatency, slices.Repeat([]int{1}, len(arith.BaseOps())))
	}
}

func TestPresetsAreListedAndComplete(t *testing.T) {
	files, _ := filepath.Glob("presets/*.yaml")
	var listed []string
	for _, preset := range fabric.Presets() {
		listed = append(listed, filepath.Join("presets", preset.Name+".yaml"))
		f := open(t, preset.Name)
		equal(t, "name", f.Name, preset.Name)
		for _, op := range arith.BaseOps() {
			if !slices.ContainsFunc(f.Nodes, func(n fabric.Node) bool { return n.OpLatency[op] > 0 }) {
				t.Errorf("no PE of %s has %s", preset.Name, op)
			}
		}
	}
	equal(t, "presets", listed, files)
}

func TestExplicitTopology(t *testing.T) {
	f := open(t, starPath)
	const hub, alu, mul, mem = 0, 1, 2, 3
	equal(t, "links", f.Links, []fabric.Link{
		{hub, alu}, {hub, alu}, {alu, hub}, {alu, hub}, {hub, mem}, {hub, mem}, {mem, hub}, {mem, hub},
		{hub, mul}, {hub, mul}, {mul, alu},
	})
	equal(t, "hub", f.Nodes[hub], fabric.Node{Name: "hub"})
	describe := func(n fabric.Node) string {
		return fmt.Sprint(n.Slots, n.QueueDepth, n.Credits, n.MemoryPort, n.OpLatency[arith.Add], n.OpLatency[arith.Mul],
			n.OpLatency[arith.Sqrt], n.OpLatency[arith.FDiv])
	}
	equal(t, "alu", describe(f.Nodes[alu]), "4 4 16 false 1 0 0 0")
	equal(t, "mul", describe(f.Nodes[mul]), "1 2 4 false 1 3 12 0")
	equal(t, "mem", describe(f.Nodes[mem]), "4 4 16 true 1 0 0 0")
	_, _, isGrid := f.Grid()
	equal(t, "is a grid", isGrid, false)
}

func TestPlacement(t *testing.T) {
	for rule, want := range map[string]string{
		"all":                            "#### #### ####",
		"none":                           ".... .... ....",
		"edges":                          "#### #..# ####",
		"checkerboard":                   "#.#. .#.# #.#.",
		"{checkerboard: odd}":            ".#.# #.#. .#.#",
		"{edges: [top, right]}":          "#### ...# ...#",
		"{edges: bottom}":                ".... .... ####",
		"{rows: [1]}":                    ".... #### ....",
		"{cols: [0, -2]}":                "#.#. #.#. #.#.",
		"{rows: even, cols: odd}":        ".#.# .... .#.#",
		"{positions: [[0, 1], [-1, 3]]}": ".#.. .... ...#",
	} {
		f := open(t, "unit8x8", "rows=3", "cols=4", "ports="+rule, "kinds.small.slots=1", "kinds.small.at="+rule)
		equal(t, "ports at "+rule, picture(f, hasPort), want)
		equal(t, "kind at "+rule, picture(f, func(n fabric.Node) bool { return n.Slots == 1 }), want)
	}
}

func TestLaterKindsAndNarrowerNamesWin(t *testing.T) {
	f := open(t, "unit8x8", "rows=1", "cols=3", "ops={mul: 5, multiply: 3, all: 2}",
		"kinds.a={at: {cols: [1, 2]}, ops: {multiply: 0, add: 7}}", "kinds.b={at: {cols: 2}, ops: {muladd: 9}}")
	for i, want := range [][]int{{2, 5, 3}, {7, 0, 0}, {2, 5, 9}} {
		ops := f.Nodes[i].OpLatency
		equal(t, f.Nodes[i].Name, []int{ops[arith.Add], ops[arith.Mul], ops[arith.MulAdd]}, want)
	}
}

// drawGrid returns a mesh or torus with two kinds of PE.
func drawGrid(t *rapid.T) (f *fabric.Fabric, links int, wraps bool) {
	number := func(key string, low, high int) string {
		return fmt.Sprintf("%s=%d", key, rapid.IntRange(low, high).Draw(t, key))
	}
	links, wraps = rapid.IntRange(1, 3).Draw(t, "links"), rapid.Bool().Draw(t, "torus")
	f = open(t, "mesh4x4", number("rows", 1, 5), number("cols", 1, 5), number("slots", 1, 64),
		number("kinds.math.queue_depth", 1, 64), number("kinds.divider.ops.float", 0, 9), number("ops.frem", 0, 9),
		fmt.Sprint("links=", links), "topology="+map[bool]string{true: "torus", false: "mesh"}[wraps])
	return f, links, wraps
}

func TestGridsLinkExactlyTheirNeighbours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, links, wraps := drawGrid(t)
		rows, cols, _ := f.Grid()
		distance := func(a, b, size int) int {
			direct := max(a-b, b-a)
			if wraps {
				return min(direct, size-direct)
			}
			return direct
		}
		got, want := map[fabric.Link]int{}, map[fabric.Link]int{}
		for _, link := range f.Links {
			got[link]++
		}
		for a := range rows * cols {
			for b := range rows * cols {
				if distance(a/cols, b/cols, rows)+distance(a%cols, b%cols, cols) == 1 {
					want[fabric.Link{From: fabric.NodeID(a), To: fabric.NodeID(b)}] = links
				}
			}
		}
		equal(t, "links", got, want)
	})
}

// fieldsOf copies the exported fields, as if the fabric had been built in Go.
func fieldsOf(f *fabric.Fabric) *fabric.Fabric {
	return &fabric.Fabric{
		Name: f.Name, Nodes: f.Nodes, Links: f.Links, HopsPerCycle: f.HopsPerCycle, Memory: f.Memory,
		Atomics: f.Atomics, MMIO: f.MMIO, Scopes: f.Scopes, Hierarchy: f.Hierarchy,
		ConfigBitsPerCycle: f.ConfigBitsPerCycle, Contexts: f.Contexts,
	}
}

func reparse(t failer, f *fabric.Fabric) *fabric.Fabric {
	t.Helper()
	text, err := f.MarshalText()
	if err != nil {
		t.Fatalf("%v", err)
	}
	again, err := fabric.Parse("again.yaml", text, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return again
}

func checkRoundTrip(t failer, f *fabric.Fabric) {
	t.Helper()
	equal(t, "shorthand", reparse(t, f), f)
	equal(t, "explicit form", fieldsOf(reparse(t, fieldsOf(f))), fieldsOf(f))
}

func TestTextRoundTrips(t *testing.T) {
	checkRoundTrip(t, open(t, "mesh4x4", "contexts=3", "preload=true"))
	checkRoundTrip(t, open(t, starPath, `name='größe: "1" \ #'`))
	rapid.Check(t, func(t *rapid.T) {
		f, _, _ := drawGrid(t)
		checkRoundTrip(t, f)
	})
}

func TestShorthandStaysShort(t *testing.T) {
	text, err := open(t, "mesh8x8", "rows=32", "cols=32").MarshalText()
	if err != nil || len(text) > 2000 {
		t.Errorf("got %d bytes, %v", len(text), err)
	}
}

func TestWithFollowsTheRules(t *testing.T) {
	f, err := open(t, "mesh4x4", "rows=2").With("cols=5")
	equal(t, "error", err, nil)
	equal(t, "ports", picture(f, hasPort), "#...# #...#")
	built, err := fieldsOf(f).With("slots=7")
	equal(t, "error", err, nil)
	equal(t, "slots", built.Nodes[9].Slots, 7)
}

func TestEveryHardwareChangeShows(t *testing.T) {
	changes := []func(f *fabric.Fabric){
		func(*fabric.Fabric) {},
		func(f *fabric.Fabric) { f.HopsPerCycle++ },
		func(f *fabric.Fabric) { f.ConfigBitsPerCycle++ },
		func(f *fabric.Fabric) { f.Contexts.Spare++ },
		func(f *fabric.Fabric) { f.Contexts = fabric.Contexts{Spare: 1, Preload: true} },
		func(f *fabric.Fabric) { f.Memory.Banks *= 2 },
		func(f *fabric.Fabric) { f.Memory.Interleave *= 2 },
		func(f *fabric.Fabric) { f.Memory.LoadLatency++ },
		func(f *fabric.Fabric) { f.Memory.StoreLatency++ },
		func(f *fabric.Fabric) { f.Memory.AtomicLatency++ },
		func(f *fabric.Fabric) { f.Nodes[1].Slots++ },
		func(f *fabric.Fabric) { f.Nodes[2].Slots++ },
		func(f *fabric.Fabric) { f.Nodes[1].QueueDepth++ },
		func(f *fabric.Fabric) { f.Nodes[1].Credits++ },
		func(f *fabric.Fabric) { f.Nodes[1].ControlLatency++ },
		func(f *fabric.Fabric) { f.Nodes[1].MemoryPort = true },
		func(f *fabric.Fabric) { f.Nodes[1].OpLatency[arith.Sin] = 1 },
		func(f *fabric.Fabric) { f.Nodes[1].OpLatency[arith.Cos] = 1 },
		func(f *fabric.Fabric) { f.Links = f.Links[1:] },
		func(f *fabric.Fabric) { f.Links[0].To = 5 },
	}
	seen := map[fabric.Digest]int{}
	for i, change := range changes {
		f := open(t, "mesh4x4")
		change(f)
		if earlier, ok := seen[f.Digest()]; ok {
			t.Errorf("changes %d and %d give one digest", earlier, i)
		}
		seen[f.Digest()] = i
		equal(t, "text after a change", fieldsOf(reparse(t, f)), fieldsOf(f))
	}
}

func TestDigestIgnoresNamesAndAbsentOperations(t *testing.T) {
	f := open(t, starPath)
	want := f.Digest()
	f.Name, f.Nodes[1].Name = "other", "renamed"
	equal(t, "renamed node", reparse(t, f).Nodes[1].Name, "renamed")
	f.Nodes[1].OpLatency = append(f.Nodes[1].OpLatency, 0, 0)
	equal(t, "digest", f.Digest(), want)
}

// Stored images carry these digests.
func TestDigestsNeverChange(t *testing.T) {
	equal(t, "star", open(t, starPath).Digest().String()[:16], "4aadb72fcb0875f5")
	equal(t, "unit8x8", open(t, "unit8x8").Digest().String()[:16], "39273df93f383de1")
}

func TestUntidyFiles(t *testing.T) {
	clean, err := os.ReadFile(starPath)
	equal(t, "error", err, nil)
	for _, text := range []string{
		"\ufeff" + string(clean),
		"---\n" + string(clean),
		strings.ReplaceAll(string(clean), "  - ", "- "),
		strings.ReplaceAll(string(clean), "{between: [hub, alu]}", "between: # a pair\n    - hub\n    - alu"),
		strings.ReplaceAll(string(clean), "{integer: 1}", "{\n  \"integer\": 1,\n}"),
		strings.ReplaceAll(string(clean), "\n", "\r\n"),
		strings.ReplaceAll(string(clean), "\n", "\n\n"),
		strings.TrimSpace(string(clean)),
	} {
		f, err := fabric.Parse("a b.yaml", []byte(text), nil)
		equal(t, "error", err, nil)
		equal(t, "fabric", f, open(t, starPath))
	}
}

func TestDocumentedExamplesParse(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/fabrics.md")
	equal(t, "error", err, nil)
	blocks := strings.Split(string(page), "```yaml\n")[1:]
	equal(t, "examples", len(blocks), 4)
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		_, err := fabric.Parse("fabrics.md", []byte(text), nil)
		equal(t, "error", err, nil)
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range []string{starPath, "presets/mesh4x4.yaml"} {
		text, err := os.ReadFile(path)
		equal(f, "error", err, nil)
		f.Add(text, "memory.banks=4")
	}
	f.Fuzz(func(t *testing.T, text []byte, override string) {
		parsed, err := fabric.Parse("fuzz.yaml", text, []string{override})
		if err == nil && len(parsed.Nodes) <= 256 {
			checkRoundTrip(t, parsed)
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		open(b, fabric.DefaultPreset)
	}
}
