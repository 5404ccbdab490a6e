package fabric_test

import (
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
)

var restrictions = []string{
	"scopes={lane: thread, chip: all}",
	"memory.atomics.alignment=natural",
	"memory.atomics.operations=[load, atomic_rmw]",
	"memory.atomics.widths=[32, 64]",
	"memory.atomics.kinds=[]",
	"memory.atomics.orderings=monotonic",
	"memory.atomics.scopes=[system, chip]",
	"memory.atomics.granularities=[scalar]",
	"memory.atomics.release=retirement",
	"memory.mmio.widths=[32]",
	"memory.mmio.splits=true",
	"memory.mmio.replays=true",
	"memory.mmio.traps=true",
	"target=acme",
}

func accepted[T ~uint8](d fabric.Domain[T]) []T {
	var values []T
	for value := range T(64) {
		if d.Accepts(value) {
			values = append(values, value)
		}
	}
	return values
}

func TestCapabilitiesAreRead(t *testing.T) {
	f := open(t, "mesh4x4", restrictions...)
	equal(t, "scopes", f.Scopes, ir.ScopeTable{Target: "acme", Scopes: []ir.NamedScope{{Name: "lane", Local: true}, {Name: "chip"}}})
	a := f.Atomics
	equal(t, "alignment", a.NaturalAlignment, true)
	equal(t, "operations", accepted(a.Operations), []ir.Kind{ir.Load, ir.AtomicRMW})
	equal(t, "widths", accepted(a.Widths), []fabric.Width{4, 8})
	equal(t, "kinds", accepted(a.Kinds), nil)
	equal(t, "orderings", accepted(a.Orderings), []ir.Ordering{ir.Monotonic})
	equal(t, "scopes", accepted(a.Scopes), []fabric.ScopeCode{0, 3})
	equal(t, "granularities", accepted(a.Granularities), []ir.Granularity{ir.Scalar})
	equal(t, "release", a.Release, fabric.ByRetirement)
	equal(t, "mmio widths", accepted(f.MMIO.Widths), []fabric.Width{4})
	equal(t, "mmio faults", f.MMIO.Splits && f.MMIO.Replays && f.MMIO.Traps, true)

	f.Name = "changed in Go" // so that the text is written from the fields
	equal(t, "fabric", fieldsOf(reparse(t, f)), fieldsOf(f))
}

func TestEachCapabilityChangesTheDigest(t *testing.T) {
	seen := map[fabric.Digest]bool{open(t, "mesh4x4").Digest(): true}
	for i, restriction := range restrictions {
		digest := open(t, "mesh4x4", restrictions[:i+1]...).Digest()
		if seen[digest] {
			t.Errorf("%s does not change the digest", restriction)
		}
		seen[digest] = true
	}
	everything := open(t, "mesh4x4", "memory.atomics={alignment: 1, granularities: [per_lane, scalar, whole_payload]}")
	equal(t, "digest", everything.Digest(), open(t, "mesh4x4").Digest())
}

func TestBadCapabilities(t *testing.T) {
	for override, want := range map[string]string{
		"memory.atomics.widths=[12]":      `unknown member of widths "12"`,
		"memory.atomics.scopes=[agent]":   `unknown member of scopes "agent"`,
		"memory.atomics.alignment=3":      "must be a power of two",
		"memory.atomics.kind=[add]":       `did you mean "kinds"?`,
		"memory.atomics=7":                "expected a map",
		"memory.mmio.traps=maybe":         "unknown truth value",
		"mmio.traps=true":                 `did you mean "memory.mmio"?`,
		"scopes.agent=some":               `unknown set of threads "some"`,
		"scopes.singlethread=all":         "already a scope called singlethread",
		"memory.atomics.release=whenever": "unknown moment",
	} {
		_, err := fabric.Open("mesh4x4", []string{override})
		wantError(t, err, want)
	}
}
