package memory

import (
	"fmt"

	"github.com/weft/weft/internal/symbol"
)

// FaultKind says what was wrong with an access.
type FaultKind uint8

// The kinds of fault.
const (
	Null FaultKind = iota
	Wild           // the address belongs to no allocation
	OutOfBounds
	Freed
	ReadOnly
)

// Fault is an access that the program may not make.
type Fault struct {
	Kind    FaultKind
	Address Address
	Size    uint64
	Write   bool
	Target  Allocation // the nearest allocation, unless Kind is Null or Wild
	Offset  int64      // from the start of Target, or from null
}

func (s *Space) fault(address Address, size uint64, write bool) *Fault {
	target, base := s.nearest(address)
	fault := &Fault{Address: address, Size: size, Write: write, Offset: int64(address - base)}
	switch {
	case base == 0:
		fault.Kind = Null
		return fault
	case target == nil:
		fault.Kind = Wild
		return fault
	case !target.live:
		fault.Kind = Freed
	case size > uint64(target.size) || address-base > uint64(target.size)-size:
		fault.Kind = OutOfBounds
	default:
		fault.Kind = ReadOnly
	}
	fault.Target = s.describe(target)
	return fault
}

// nearest returns the allocation that an index of less than 2 GiB can have strayed from.
func (s *Space) nearest(address Address) (*Window, Address) {
	w, base := s.windowAndBase(address)
	if int64(address-base) > MaxAllocation {
		return s.windowAndBase(address + 1<<windowBits)
	}
	return w, base
}

func (s *Space) windowAndBase(address Address) (*Window, Address) {
	if w := s.windowOf(address); w != nil {
		return w, w.base(address)
	}
	return nil, address >> windowBits << windowBits
}

func (f *Fault) Error() string {
	access := fmt.Sprintf("%d-byte read", f.Size)
	if f.Write {
		access = fmt.Sprintf("%d-byte write", f.Size)
	}
	offset := f.Offset
	switch {
	case f.Kind == Null:
		return fmt.Sprintf("%s through a null pointer (offset %d)", access, offset)
	case f.Kind == Wild:
		return fmt.Sprintf("%s at %#x, which is in no allocation", access, f.Address)
	case f.Target.Kind == Device:
		return fmt.Sprintf("%s of device %q leaves its binding, which is RAM; make the access through WEFT_MMIO",
			access, f.Target.Name)
	case f.Target.Kind == Undefined:
		return fmt.Sprintf("%s of %q, which is declared but defined nowhere; add the file that defines it",
			access, f.Target.Name)
	case f.Kind == OutOfBounds:
		return fmt.Sprintf("out-of-bounds %s at offset %d of %s", access, offset, f.Target)
	case f.Kind == ReadOnly:
		return fmt.Sprintf("%s to read-only %s", access, f.Target)
	case f.Target.Kind == Stack:
		return fmt.Sprintf("%s of %s after its function returned", access, f.Target)
	default:
		return fmt.Sprintf("%s of freed %s", access, f.Target)
	}
}

func (k Kind) String() string {
	return [kindCount]string{
		Global: "global", Stack: "local", Heap: "heap block", Function: "function", Undefined: "undefined global",
		Device: "device", Scratchpad: "scratchpad buffer",
	}[k]
}

func (a Allocation) String() string {
	text := a.Kind.String()
	if a.Name != "" {
		text += fmt.Sprintf(" %q", symbol.Readable(a.Name))
	}
	if a.Pos.Line != 0 {
		return fmt.Sprintf("%s (%d bytes, allocated at %s)", text, a.Size, a.Pos)
	}
	return fmt.Sprintf("%s (%d bytes)", text, a.Size)
}
