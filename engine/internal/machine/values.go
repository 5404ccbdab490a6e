package machine

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// Encode returns a word for each value. That of a record is good until the next step ends.
func (m *Machine) Encode(ctx context.Context, values []program.Value) ([]uint64, error) {
	var texts []string
	var records []int
	for i := range values {
		if values[i].Type == program.Symbol {
			texts = append(texts, values[i].Text)
		} else if values[i].Shape != nil {
			records = append(records, i)
		}
	}
	if err := m.intern(ctx, texts); err != nil {
		return nil, err
	}
	words := make([]uint64, len(values))
	for i := range values {
		if words[i] = values[i].Bits; values[i].Type == program.Symbol {
			words[i] = m.symbols[values[i].Text]
		}
	}
	if len(records) == 0 {
		return words, nil
	}
	return words, m.pack(ctx, values, records, words)
}

func (m *Machine) intern(ctx context.Context, texts []string) error {
	var fresh []string
	var items message
	for _, text := range texts {
		if _, known := m.symbols[text]; !known {
			m.symbols[text] = 0 // until the reply
			fresh = append(fresh, text)
			items = append(items.with(uint64(len(text))), text...)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return m.ask(ctx, append(message{}.with(requestIntern, uint64(len(fresh))), items...), func(frame message) {
		m.symbols[fresh[0]], m.texts[frame.word(0)] = frame.word(0), fresh[0]
		fresh = fresh[1:]
	})
}

// pack sets the words of the values at the indices in records.
func (m *Machine) pack(ctx context.Context, values []program.Value, records []int, words []uint64) error {
	var fields []program.Value
	for _, i := range records {
		fields = append(fields, values[i].Fields...)
	}
	encoded, err := m.Encode(ctx, fields)
	if err != nil {
		return err
	}
	request := message{}.with(requestPack, uint64(len(records)))
	for _, i := range records {
		arity := len(values[i].Fields)
		request = request.with(uint64(values[i].Shape.ID)).with(encoded[:arity]...)
		encoded = encoded[arity:]
	}
	return m.ask(ctx, request, func(frame message) {
		words[records[0]] = frame.word(0)
		records = records[1:]
	})
}

// Decode returns the values of words from the last step's results. The records among
// them last only until the next call of Encode or Step.
func (m *Machine) Decode(ctx context.Context, t program.Type, words []uint64) ([]program.Value, error) {
	d := decoder{Machine: m, records: map[uint64]program.Value{0: program.RecordValue(nil, nil)}, wanted: map[uint64]bool{}}
	for _, word := range words {
		d.want(t, word)
	}
	if err := d.fetch(ctx); err != nil {
		return nil, err
	}
	for _, field := range d.fields {
		*field.value = d.value(field.value.Type, field.word)
	}
	values, sizes := make([]program.Value, len(words)), recordSizes{}
	for i, word := range words {
		values[i] = d.value(t, word)
		if sizes.of(values[i].Fields, maxRecordSize) > maxRecordSize {
			return nil, fmt.Errorf("written out, a record of type %s in the output has more than %d fields; output its parts as tuples",
				values[i].Shape.Name, maxRecordSize)
		}
	}
	return values, nil
}

// maxRecordSize matters because records share their parts: fifty can spell out a tree of 2⁵⁰.
const maxRecordSize = 1 << 20

// recordSizes counts the fields of records at all depths. A record goes by its first field.
type recordSizes map[*program.Value]int

// of stops counting once it is past room.
func (s recordSizes) of(fields program.Tuple, room int) int {
	if len(fields) == 0 {
		return 0
	}
	if size, known := s[&fields[0]]; known {
		return size
	}
	size := len(fields)
	for i := 0; i < len(fields) && size <= room; i++ {
		size += s.of(fields[i].Fields, room-size)
	}
	s[&fields[0]] = size
	return size
}

// decoder fetches records a level at a time, so that their depth costs no stack.
type decoder struct {
	*Machine
	records map[uint64]program.Value
	// fields are filled in once all that they refer to has arrived.
	fields []pendingField

	wanted           map[uint64]bool // records
	handles, symbols []uint64
}

type pendingField struct {
	value *program.Value // has its type
	word  uint64
}

func (d *decoder) want(t program.Type, word uint64) {
	if t == program.Record && word != 0 && !d.wanted[word] {
		d.wanted[word] = true
		d.handles = append(d.handles, word)
	}
	if t == program.Symbol {
		if _, known := d.texts[word]; !known {
			d.symbols = append(d.symbols, word)
		}
	}
}

func (d *decoder) fetch(ctx context.Context) error {
	for len(d.handles) > 0 {
		level := d.handles
		d.handles = nil
		err := d.ask(ctx, message{}.with(requestUnpack, uint64(len(level))).with(level...), func(frame message) {
			d.receiveRecord(level[0], frame)
			level = level[1:]
		})
		if err != nil {
			return err
		}
	}
	slices.Sort(d.symbols)
	symbols := slices.Compact(d.symbols)
	if len(symbols) == 0 {
		return nil
	}
	return d.ask(ctx, message{}.with(requestTexts, uint64(len(symbols))).with(symbols...), func(frame message) {
		d.texts[symbols[0]] = string(frame)
		symbols = symbols[1:]
	})
}

func (d *decoder) receiveRecord(handle uint64, frame message) {
	shape := d.plan.Shapes[frame.word(0)]
	fields := make(program.Tuple, len(shape.Fields))
	for i, t := range shape.Fields {
		fields[i].Type = t
		d.fields = append(d.fields, pendingField{&fields[i], frame.word(1 + i)})
		d.want(t, frame.word(1+i))
	}
	d.records[handle] = program.RecordValue(shape, fields)
}

func (d *decoder) value(t program.Type, word uint64) program.Value {
	switch t {
	case program.Symbol:
		return program.SymbolValue(d.texts[word])
	case program.Record:
		return d.records[word]
	default:
		return program.Value{Type: t, Bits: word}
	}
}
