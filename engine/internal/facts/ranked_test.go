package facts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/program"
)

func TestRankedLinesSortBytewiseOrDecline(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "b", "\x00", " ", "\xff", ","}
	ranked, declined := 0, 0
	for range 300 {
		some, delimiter := pieces[:1+random.IntN(len(pieces))], []string{"\t", ",", "ab"}[random.IntN(3)]
		// Different words may print alike.
		texts := make([]string, 1+random.IntN(40))
		for i := range texts {
			for range random.IntN(4) {
				texts[i] += some[random.IntN(len(some))]
			}
		}
		scale := random.IntN(11)
		rows := Encoded{Decode: func(_ int, word uint64) program.Value { return program.SymbolValue(texts[word>>scale]) }}
		fields, seen := make([]string, 1+random.IntN(5)), map[[5]uint64]bool{}
		var want []string
		for range 200 << random.IntN(5) {
			var row [5]uint64
			for i := range fields {
				// The first column has few values, so that many keys start alike.
				word := random.IntN(len(texts)) >> (random.IntN(6) * max(1-i, 0))
				row[i], fields[i] = uint64(word)<<scale, texts[word]
			}
			if !seen[row] {
				seen[row], rows.Arity = true, len(fields)
				rows.Append(row[:len(fields)])
				want = append(want, strings.Join(fields, delimiter))
			}
		}
		slices.Sort(want)

		lines := rankedText(t.Context(), rows, delimiter)
		if lines == nil {
			declined++
			continue
		}
		ranked++
		var got []byte
		for piece := range lines {
			got = append(got, piece...)
		}
		if string(got) != strings.Join(want, "\n")+"\n" {
			t.Fatalf("got %q\nwant %q", got, want)
		}
	}
	if ranked == 0 || declined == 0 {
		t.Errorf("%d relations were ranked and %d declined, want some of each", ranked, declined)
	}
}

// So many rows are ranked in parts, and fill several buffers.
func TestALargeRelationIsWrittenWhole(t *testing.T) {
	rows := Encoded{Decode: func(_ int, word uint64) program.Value { return program.Value{Type: program.Number, Bits: word} }}
	rows.Arity = 2
	var want []string
	for i := range uint64(150_000) {
		rows.Append([]uint64{i / 400, i % 400 << 30})
		want = append(want, fmt.Sprintf("%d,%d\n", i/400, i%400<<30))
	}
	slices.Sort(want)
	var got strings.Builder
	for text := range rankedText(t.Context(), rows, ",") {
		got.Write(text)
	}
	if got.String() != strings.Join(want, "") {
		t.Errorf("wrote %d bytes that are not the sorted lines", got.Len())
	}
}
