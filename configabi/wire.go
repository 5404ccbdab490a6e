package configabi

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/ir/arith"
)

// writer appends the items of an image's body.
type writer []byte

func (w *writer) number(n int) { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *writer) blob(data []byte) {
	w.number(len(data))
	*w = append(*w, data...)
}

func (w *writer) types(types []arith.Type) {
	w.number(len(types))
	for _, t := range types {
		*w = append(*w, byte(t))
	}
}

// reader is the inverse of writer. Once broken, it is empty and reads zeros.
type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) fail() { r.rest, r.broken = nil, true }

func (r *reader) number() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxInt32 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.fail()
		return nil
	}
	data := r.rest[:size]
	r.rest = r.rest[size:]
	return data
}

func (r *reader) blob() []byte { return r.take(r.number()) }

func (r *reader) types() []arith.Type {
	// Host code cannot have more operands.
	const maxTypes = 1 << 21
	codes := r.blob()
	if len(codes) > maxTypes {
		r.fail()
		return nil
	}
	var types []arith.Type
	for _, t := range codes {
		types = append(types, arith.Type(t))
	}
	return types
}
