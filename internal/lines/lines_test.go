package lines

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyLinesWithContentCount(t *testing.T) {
	s := NewScanner([]byte("\ufefffirst\r\n\r\n \t# a comment\n  second # with one\n\nlast\n# the end"))
	var got []string
	for s.Next() {
		got = append(got, fmt.Sprintf("%d:%s", s.Number, s.Line))
	}
	if want := []string{"1:first", "4:  second # with one", "6:last"}; !slices.Equal(got, want) || s.Number != 7 || s.Line != nil {
		t.Errorf("got %q, and then line %d, %q", got, s.Number, s.Line)
	}
}
