package fabric

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// The versions of the description that weft reads.
const (
	firstVersion  = 1
	newestVersion = 2
)

// keysOfVersion2 lists the paths of the keys that version 1 lacks.
var keysOfVersion2 = []string{
	"contexts", "preload", "costs.picojoules.context_switch", "costs.square_micrometres.context_slot",
	"costs.picojoules.l1", "costs.picojoules.l2", "costs.picojoules.l3",
	"costs.picojoules.scratchpad", "costs.picojoules.dram_byte", "costs.picojoules.dram_row",
	"costs.square_micrometres.l1_kib", "costs.square_micrometres.l2_kib", "costs.square_micrometres.l3_kib",
	"costs.square_micrometres.scratchpad_kib",
	"memory.l1", "memory.l2", "memory.l3", "memory.dram", "memory.scratchpad", "memory.cold",
	"features.speculation",
	"costs.square_micrometres.slot_input", "costs.square_micrometres.credit_wire", "costs.square_micrometres.port_bank",
	"costs.square_micrometres.crosspoint", "costs.square_micrometres.credit_crosspoint",
	"host",
	"memory.port_width", "memory.atomics.acknowledge_latency",
}

func checkVersion(root *yamltree.Value) error {
	var r reader
	if root.Get("version") == nil {
		return ir.Errorf(root.Pos, "the description has no version").WithRemedy("begin it with \"version: %d\"", newestVersion)
	}
	version := 0
	r.numbers(root, setting{key: "version", value: &version, min: firstVersion, max: math.MaxInt32})
	if r.err != nil {
		return r.err
	}
	if version > newestVersion {
		return ir.Errorf(root.Get("version").Pos, "the description has version %d, but this weft reads up to %d",
			version, newestVersion).WithRemedy("upgrade weft")
	}
	return nil
}

// format writes a description under the oldest version that has all its keys, so that as many
// releases as possible can read it.
func format(root *yamltree.Value) string {
	isUsed := func(path string) bool {
		value := root
		for key := range strings.SplitSeq(path, ".") {
			value = value.Get(key)
		}
		return value != nil
	}
	isGroup := func(scope yamltree.Field) bool { return scope.Value.Shape == yamltree.Map }
	version := firstVersion
	if slices.ContainsFunc(keysOfVersion2, isUsed) || isUsed("scopes") && slices.ContainsFunc(root.Get("scopes").Fields, isGroup) {
		version = newestVersion
	}
	yamledit.Set(root, "version", yamledit.Number(version))
	return yamledit.Format(root)
}
