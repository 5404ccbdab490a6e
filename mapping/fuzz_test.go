package mapping_test

import (
	"errors"
	"os"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/tests/testenv"
)

func FuzzParse(f *testing.F) {
	f.Add(testenv.OrPanic(os.ReadFile("testdata/absorbing_v1.map")))
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed, err := mapping.Parse("fuzz.map", text)
		if err != nil {
			if !errors.As(err, new(*ir.Error)) {
				t.Fatalf("%v does not name the file", err)
			}
			return
		}
		if _, err := mapping.Parse("again.map", testenv.OrPanic(mapping.Marshal(parsed))); err != nil {
			t.Fatalf("an accepted mapping prints as one that is refused: %v", err)
		}
		if _, err := configabi.Encode(parsed); err != nil {
			t.Fatalf("an accepted mapping has no image: %v", err)
		}
	})
}
