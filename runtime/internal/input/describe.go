package input

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir/arith"
)

// Describe returns results and the objects as they now are, in the form of an
// input file.
func (b *Bound) Describe(results []uint64) (string, error) {
	var words []string
	for i, word := range results {
		words = append(words, b.formatWord(word, element{typ: b.host.Results[i]}))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "version: %s\nresults: [%s]\n", version, strings.Join(words, ", "))
	if len(b.file.objects) > 0 {
		text.WriteString("memory:\n")
	}
	for _, o := range b.file.objects {
		if o.device != nil {
			fmt.Fprintf(&text, "  %s: {%s}\n", yamltree.Quote(o.name), b.describeDevice(o))
			continue
		}
		values, err := b.formatObject(o)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "  %s: {type: %s, values: [%s]}\n", yamltree.Quote(o.name), o.element, values)
	}
	return text.String(), nil
}

func (b *Bound) formatObject(o object) (string, error) {
	size := o.element.typ.Bytes()
	var values strings.Builder
	for i := range o.count {
		word, err := b.space.Load(b.objects[o.name]+i*uint64(size), size)
		if err != nil {
			return "", err
		}
		if i > 0 {
			values.WriteString(", ")
		}
		values.WriteString(b.formatWord(word, o.element))
	}
	return values.String(), nil
}

func (b *Bound) formatWord(word uint64, e element) string {
	if e.typ != arith.Ptr {
		return e.formatNumber(word)
	}
	target, base, ok := b.space.Find(word)
	switch {
	case !ok:
		return e.formatNumber(word)
	case word == base:
		return yamltree.Quote(target.Name)
	default:
		return fmt.Sprintf("{object: %s, offset: %d}", yamltree.Quote(target.Name), word-base)
	}
}
