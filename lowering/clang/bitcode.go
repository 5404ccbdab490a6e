package clang

import (
	"bytes"
	"encoding/binary"
)

// Clang gives the text that it makes of bitcode its own target and data layout, unless it is
// told the file's. This reads that from the container, which llvm.org/docs/BitCodeFormat.html
// describes: LLVM writes the triple as a plain record near the start of the module.

const (
	bitcodeMagic = "BC\xC0\xDE"
	wrapperMagic = "\xDE\xC0\x17\x0B"
	wrapperBytes = 20

	enterBlock, plainRecord = 1, 3 // abbreviation IDs
	moduleBlock             = 8
	tripleRecord            = 2
)

// bitReader reads fields from the least significant bit on, and zeros past the end.
type bitReader struct {
	data     []byte
	position uint64
}

func (r *bitReader) ended() bool { return r.position/8 >= uint64(len(r.data)) }

func (r *bitReader) fixed(width uint64) uint64 {
	var value uint64
	for i := uint64(0); i < width && !r.ended(); i++ {
		value |= uint64(r.data[r.position/8]>>(r.position%8)&1) << i
		r.position++
	}
	return value
}

// variable reads chunks whose top bit says that another follows.
func (r *bitReader) variable(width uint64) uint64 {
	var value uint64
	for shift := uint64(0); ; shift += width - 1 {
		value |= r.fixed(width-1) << shift
		if r.fixed(1) == 0 {
			return value
		}
	}
}

// bitcodeTriple returns the target that a bitcode file names, if it names one.
func bitcodeTriple(file []byte) string {
	if bytes.HasPrefix(file, []byte(wrapperMagic)) && len(file) >= wrapperBytes {
		file = file[min(uint64(binary.LittleEndian.Uint32(file[8:])), uint64(len(file))):]
	}
	stream, isBitcode := bytes.CutPrefix(file, []byte(bitcodeMagic))
	r := bitReader{data: stream}
	for idWidth := uint64(2); isBitcode; {
		switch r.fixed(idWidth) {
		case enterBlock:
			block, innerWidth := r.variable(8), r.variable(4)
			r.position = (r.position + 31) &^ 31
			if words := r.fixed(32); block == moduleBlock {
				idWidth = innerWidth
			} else {
				r.position += 32 * words
			}
		case plainRecord:
			code := r.variable(6)
			var text []byte
			for count := r.variable(6); count > 0 && !r.ended(); count-- {
				text = append(text, byte(r.variable(6)))
			}
			if code == tripleRecord {
				return string(text)
			}
		default:
			return ""
		}
	}
	return ""
}
