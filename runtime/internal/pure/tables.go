package pure

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/libc"
)

// table returns the address of one of the library's constant tables, and adds it on first use.
func (s *supplier) table(name string) ssa.Value {
	const alignment = 8
	if _, added := s.tables[name]; !added {
		s.tables[name] = ssa.Value{Kind: ssa.GlobalAddress, Type: arith.Ptr, Bits: uint64(len(s.program.Globals))}
		data := tableData(name)
		s.program.Globals = append(s.program.Globals, &ssa.Global{
			// No name in C has a dot.
			Name: strings.Replace(name, "_", ".", 1), Size: uint64(len(data)), Align: alignment, Data: data, ReadOnly: true,
		})
	}
	return s.tables[name]
}

func tableData(name string) []byte {
	for locator, table := range tableLocators {
		if table == name {
			return libc.CharacterTable(locator)
		}
	}
	var data []byte
	for _, number := range arith.LibmTable(strings.TrimPrefix(name, "weft_")) {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(number))
	}
	return data
}
