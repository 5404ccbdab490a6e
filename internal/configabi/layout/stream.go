package layout

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Stream is what the configuration port receives after a reset to all zeros: each
// frame that is not empty, as its address and then its fields, by rising address.
type Stream struct {
	Bytes  []byte // bit i is bit i%8 of byte i/8
	Length int    // in bits
}

// Setting is the content of a frame.
type Setting struct {
	Frame  Frame
	Values []uint64 // by FieldID
}

// Blank returns a frame's setting after a reset.
func (l *Layout) Blank(frame Frame) Setting {
	return Setting{Frame: frame, Values: make([]uint64, len(l.Format(frame)))}
}

// Pack returns the stream that makes these settings.
func (l *Layout) Pack(settings []Setting) (Stream, error) {
	byAddress := func(a, b Setting) int { return l.Address(a.Frame) - l.Address(b.Frame) }
	var stream Stream
	previous := -1
	for _, setting := range slices.SortedFunc(slices.Values(settings), byAddress) {
		address := l.Address(setting.Frame)
		if address == previous {
			return Stream{}, fmt.Errorf("%s is used twice", l.Describe(setting.Frame))
		}
		previous = address
		stream.put(uint64(address), l.AddressWidth)
		for id, field := range l.Format(setting.Frame) {
			value := setting.Values[id]
			if bits.Len64(value) > field.Width {
				return Stream{}, fmt.Errorf("%s: %d does not fit the field %s", l.Describe(setting.Frame), value, field.Name)
			}
			stream.put(value, field.Width)
		}
	}
	return stream, nil
}

// Unpack is the inverse of [Layout.Pack].
func (l *Layout) Unpack(stream Stream) ([]Setting, error) {
	var settings []Setting
	previous := -1
	for at := 0; at < stream.Length; {
		if at+l.AddressWidth > stream.Length {
			return nil, errors.New("the bits end inside an address")
		}
		address := int(stream.get(at, l.AddressWidth))
		frame, exists := l.frameAt(address)
		if !exists {
			return nil, fmt.Errorf("no frame has the address %d", address)
		}
		if address <= previous {
			return nil, fmt.Errorf("%s is out of order", l.Describe(frame))
		}
		previous = address
		at += l.AddressWidth
		setting, err := l.read(stream, at, frame)
		if err != nil {
			return nil, err
		}
		settings = append(settings, setting)
		at += l.Format(frame).Width()
	}
	return settings, nil
}

// LoadCycles returns how long the configuration port takes over the stream of these
// settings. In a cycle it takes at most one word and writes at most one frame.
func (l *Layout) LoadCycles(settings []Setting) uint64 {
	wordBits := l.Fabric.ConfigBitsPerCycle
	var cycles, end, taken int
	for _, setting := range settings {
		end += l.AddressWidth + l.Format(setting.Frame).Width()
		needed := (end + wordBits - 1) / wordBits
		cycles += max(needed-taken, 1)
		taken = needed
	}
	return uint64(cycles)
}

func (l *Layout) read(stream Stream, at int, frame Frame) (Setting, error) {
	format := l.Format(frame)
	if at+format.Width() > stream.Length {
		return Setting{}, fmt.Errorf("the bits end inside %s", l.Describe(frame))
	}
	setting := l.Blank(frame)
	for id, field := range format {
		setting.Values[id] = stream.get(at+field.Offset, field.Width)
	}
	if slices.Max(setting.Values) == 0 {
		return Setting{}, fmt.Errorf("%s is stored but empty", l.Describe(frame))
	}
	return setting, nil
}

func (s *Stream) put(value uint64, width int) {
	for width > 0 {
		used := s.Length % 8
		if used == 0 {
			s.Bytes = append(s.Bytes, 0)
		}
		s.Bytes[len(s.Bytes)-1] |= byte(value << used)
		taken := min(8-used, width)
		value >>= taken
		width -= taken
		s.Length += taken
	}
}

func (s *Stream) get(at, width int) uint64 {
	var value uint64
	for got := 0; got < width; {
		skipped := (at + got) % 8
		value |= uint64(s.Bytes[(at+got)/8]>>skipped) << got
		got += 8 - skipped
	}
	return value & (1<<width - 1)
}

// Bit reports whether bit i is set.
func (s *Stream) Bit(i int) bool { return s.get(i, 1) == 1 }
