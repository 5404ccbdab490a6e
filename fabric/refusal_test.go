package fabric_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestBadDescriptions(t *testing.T) {
	const grid = "version: 1\ntopology: mesh\nrows: 2\ncols: 2\n"
	const pair = "version: 1\ntopology: explicit\nnodes: {left: pe, right: pe}\n"
	var manyKeys strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&manyKeys, "k%d: 1\n", i)
	}
	for _, test := range []struct{ text, want string }{
		{"", "f.yaml:1:1: the description is empty"},
		{"- 1", "f.yaml:1:1: a fabric description is a YAML map"},
		{"rows: 1", "f.yaml:1:1: the description has no version"},
		{"version: 3\nfuture: 1", "f.yaml:1:10: the description has version 3, but this weft reads up to 2; upgrade weft"},
		{"version: 1", `f.yaml:1:1: the key "topology" is missing`},
		{"version: 1\ntopology: tours", `f.yaml:2:11: unknown topology "tours"; did you mean "torus"?`},
		{"version: 1\ntopology: mesh\nrows: 1", `f.yaml:1:1: the key "cols" is missing`},
		{grid + "slot: 2", `f.yaml:5:1: unknown key "slot"; did you mean "slots"?`},
		{grid + "slots: 65", "f.yaml:5:8: slots is 65, but must be from 1 to 64"},
		{grid + "slots: 1.5", `f.yaml:5:8: slots is "1.5", but must be a whole number`},
		{grid + "slots: [1]", "f.yaml:5:8: expected a whole number for slots"},
		{grid + "slots:", "f.yaml:5:6: a value is missing"},
		{grid + "slots: # none\nlinks: 1", "f.yaml:5:6: a value is missing"},
		{grid + "memory: {banks, interleave: 8}", "f.yaml:5:10: a value is missing"},
		{grid + "memory: {banks: }", "f.yaml:5:15: a value is missing"},
		{strings.Repeat("-\n", 1000), "f.yaml:1:1: a value is missing"},
		{grid + "memory:\n\t- banks: 2", "f.yaml:6:1: invalid YAML: found character '\t'"},
		{grid + "memory:\n\tbanks: 2", "f.yaml:6:1: invalid YAML: found character '\t'"},
		{grid + "rows: 3", `f.yaml:5:1: key "rows" appears twice`},
		{grid + "\n \n\t\r\n\rslots: 65", "f.yaml:9:8: slots is 65"},
		{grid + `name: "` + strings.Repeat("\tx", 300) + `"`, "f.yaml:5:1: the line has more than 256 tabs"},
		{grid + "name: " + strings.Repeat("<", 300), "f.yaml:5:1: the line has more than 256 of '<' in a row"},
		{grid + "name: |" + strings.Repeat("0", 300), "f.yaml:5:1: the line has more than 256 of '0' in a row"},
		{grid + "memory: {banks: 2", "f.yaml:5:9: invalid YAML"},
		{grid + "memory: 4", "f.yaml:5:9: expected a map"},
		{grid + "memory:\n  banks: 6", "f.yaml:6:10: banks is 6, but must be a power of two from 1 to 64"},
		{grid + "memory: {zzz: 1}", `f.yaml:5:10: unknown key "zzz"; the choices are banks, interleave,`},
		{grid + "ops: {flaot: 1}", `f.yaml:5:7: unknown key "flaot"; did you mean "float"?`},
		{grid + "ops: {copy: 0}", "f.yaml:5:13: every PE needs the operation copy"},
		{grid + "kinds: {big: {slots: 2}}", `f.yaml:5:15: the kind "big" is placed nowhere; give it an "at" key`},
		{grid + "ports: {rows: [2]}", "f.yaml:5:16: the row is 2, but must be from -2 to 1"},
		{grid + "ports: {edges: [lfet]}", `f.yaml:5:17: unknown edge "lfet"; did you mean "left"?`},
		{grid + "ports: {positions: [1, 1]}", "f.yaml:5:21: expected a position"},
		{grid + "nodes: {a: pe}", `f.yaml:5:1: "nodes" does not apply to the topology mesh`},
		{grid + "slots: &n 2", "f.yaml:5:8: anchors, aliases"},
		{grid + "---\n" + grid, "f.yaml:5:1: a file holds one YAML document"},
		{pair, "f.yaml:2:11: no route leads from left to right"},
		{pair + "connections: [{from: left, to: right}]", "f.yaml:2:11: no route leads from right to left"},
		{pair + "connections: [{from: left, to: rigth}]", `f.yaml:4:32: unknown node "rigth"; did you mean "right"?`},
		{pair + "connections: [{from: left, to: left}]", "f.yaml:4:16: the connection joins left to itself"},
		{pair + "connections: [{from: left}]", "f.yaml:4:16: a connection is"},
		{pair + "rows: 2", `f.yaml:4:1: "rows" does not apply to the topology explicit`},
		{"version: 1\ntopology: explicit\nnodes: {a: {kind: big}}", `f.yaml:3:19: unknown kind "big"; none is defined`},
		{"version: 1\ntopology: explicit\nnodes: {a: switch}", "f.yaml:2:11: the fabric has no PE"},
		{"version: 1\ntopology: explicit\nnodes: {a b: pe}", `f.yaml:3:9: the name "a b" must be`},
		{strings.Repeat("[", 1000), "f.yaml:1:17: values are nested more than 16 deep"},
		{strings.Repeat("- ", 1000), "f.yaml:1:33: values are nested more than 16 deep"},
		{manyKeys.String(), "f.yaml:4097:1: a map has more than 4096 keys"},
		{"[" + strings.Repeat("1,", 1<<17), "there are more than 262144 values and punctuation marks"},
		{strings.Repeat("\n", 2<<20), "f.yaml:1:1: the description is larger than"},
	} {
		_, err := fabric.Parse("f.yaml", []byte(test.text), nil)
		wantError(t, err, test.want)
	}
}

func TestReadingAllocatesInProportion(t *testing.T) {
	const count, bytesPerByte = 10_000, 1000
	for name, text := range map[string]string{
		"blank lines after a block":  "name: |\n  x" + strings.Repeat("\n", count) + "version: 3",
		"indented blank lines":       "name: >\n  x" + strings.Repeat("\r ", count) + "\nversion: 3",
		"a long key over many items": strings.Repeat("k", count) + ": [" + strings.Repeat("1, ", count) + "]\nversion: 3",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := fabric.Parse("f.yaml", []byte(text), nil)
		runtime.ReadMemStats(&after)
		wantError(t, err, "upgrade weft")
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(bytesPerByte*len(text)) {
			t.Errorf("%s: reading %d bytes allocated %d", name, len(text), allocated)
		}
	}
}

func TestBadOverrides(t *testing.T) {
	for settings, want := range map[string]string{
		"rows":                     "--set rows: a setting has the form KEY=VALUE",
		"rows=0":                   "--set rows=0: rows is 0, but must be from 1 to 4096",
		"row=4":                    `--set row=4: unknown key "row"; did you mean "rows"?`,
		"banks=4":                  `did you mean "memory.banks"?`,
		"memory.bank=4":            `--set memory.bank=4: unknown key "bank"; did you mean "banks"?`,
		"memroy.banks=4":           `did you mean "memory"?`,
		"rows.x=4":                 "--set rows.x=4: expected a whole number for rows",
		"kinds.maht.slots=4":       `did you mean "math"?`,
		"version=3":                "upgrade weft",
		"rows=65 cols=64":          "--set rows=65: a grid of 65×64 has more than 4096 nodes",
		"rows=64 cols=64 links=64": "more than 262144 links",
	} {
		_, err := fabric.Open("mesh8x8", strings.Fields(settings))
		wantError(t, err, want)
	}
}

func TestMisspeltPreset(t *testing.T) {
	_, err := fabric.Open("mesh88", nil)
	wantError(t, err, `fabric "mesh88" is neither a preset nor a file; did you mean "mesh8x8"?`)
}

func TestCheckOfFabricsBuiltInGo(t *testing.T) {
	for want, change := range map[string]func(f *fabric.Fabric){
		"hops_per_cycle is 0":           func(f *fabric.Fabric) { f.HopsPerCycle = 0 },
		"interleave is 4":               func(f *fabric.Fabric) { f.Memory.Interleave = 4 },
		"node alu: queue_depth is 65":   func(f *fabric.Fabric) { f.Nodes[1].QueueDepth = 65 },
		"node alu: every PE needs":      func(f *fabric.Fabric) { f.Nodes[1].OpLatency = nil },
		"the latency of add is 64":      func(f *fabric.Fabric) { f.Nodes[1].OpLatency[arith.Add] = 64 },
		"node hub: a node without slot": func(f *fabric.Fabric) { f.Nodes[0].MemoryPort = true },
		"two nodes are called alu":      func(f *fabric.Fabric) { f.Nodes[2].Name = "alu" },
		"link 0 joins nodes 0 and 4":    func(f *fabric.Fabric) { f.Links[0].To = 4 },
		"link 0 joins hub to itself":    func(f *fabric.Fabric) { f.Links[0].To = 0 },
		"no route leads from mul":       func(f *fabric.Fabric) { f.Links = f.Links[:10] },
		"one printable line":            func(f *fabric.Fabric) { f.Name = "a\nb" },
	} {
		f := open(t, starPath)
		change(f)
		wantError(t, f.Check(), want)
		_, err := f.MarshalText()
		wantError(t, err, want)
	}
}
