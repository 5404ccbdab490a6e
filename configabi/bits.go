package configabi

import (
	"slices"

	"github.com/weft/weft/internal/configabi/layout"
)

// Bit describes one bit that the configuration port loads.
type Bit struct {
	Frame string // such as "r0c1 slot 3", "r0c1 counter 0" or "link 7 (r0c0 to r0c1)"
	Field string // such as "op" or "a.value"; "address" for the frame's address
	Index int    // within the field, from the least significant
	Set   bool
}

// Bits lists a configuration's bits in the order of loading. With
// [Image.WithBitFlipped] it serves fault injection.
func (im *Image) Bits(configuration int) ([]Bit, error) {
	if !within(configuration, im.configurations) {
		return nil, im.errorf("the image has no configuration %d", configuration)
	}
	f, err := im.Fabric()
	if err != nil {
		return nil, err
	}
	l, stream := layout.New(f), im.configurations[configuration].stream
	settings, err := l.Unpack(stream)
	if err != nil {
		return nil, im.invalid(configuration, err)
	}
	address := layout.Format{{Name: "address", Width: l.AddressWidth}}
	bits := make([]Bit, 0, stream.Length)
	for _, setting := range settings {
		frame := l.Describe(setting.Frame)
		for _, field := range slices.Concat(address, l.Format(setting.Frame)) {
			for i := range field.Width {
				bits = append(bits, Bit{Frame: frame, Field: field.Name, Index: i, Set: stream.Bit(len(bits))})
			}
		}
	}
	return bits, nil
}

// WithBitFlipped returns a copy of the image in which one of [Image.Bits] is
// inverted. Its file has a valid checksum, so only decoding or running it can tell.
func (im *Image) WithBitFlipped(configuration, bit int) (*Image, error) {
	if !within(configuration, im.configurations) || bit < 0 || bit >= im.configurations[configuration].stream.Length {
		return nil, im.errorf("the image has no bit %d in configuration %d", bit, configuration)
	}
	flipped := *im
	flipped.configurations = slices.Clone(im.configurations)
	stream := &flipped.configurations[configuration].stream
	stream.Bytes = slices.Clone(stream.Bytes)
	stream.Bytes[bit/8] ^= 1 << (bit % 8)
	return &flipped, nil
}
