package slab

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestListsBehaveLikeSlicesOfTheirOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Slab[int]
		var got, want [4][]int
		next := 0
		t.Repeat(map[string]func(*rapid.T){
			"extend": func(t *rapid.T) {
				i := rapid.IntRange(0, len(got)-1).Draw(t, "list")
				for range rapid.IntRange(1, 100).Draw(t, "items") {
					next++
					got[i], want[i] = s.Extend(got[i]), append(want[i], next)
					got[i][len(got[i])-1] += next
				}
			},
			"append": func(t *rapid.T) {
				i := rapid.IntRange(0, len(got)-1).Draw(t, "list")
				got[i], want[i] = append(got[i], -1), append(want[i], -1)
			},
			"shorten": func(t *rapid.T) {
				i := rapid.IntRange(0, len(got)-1).Draw(t, "list")
				length := rapid.IntRange(0, len(got[i])).Draw(t, "length")
				got[i], want[i] = got[i][:length], want[i][:length]
			},
			"copy": func(t *rapid.T) {
				i := rapid.IntRange(1, len(got)-1).Draw(t, "list")
				got[i], want[i] = s.Of(got[0]...), slices.Clone(want[0])
			},
			"": func(t *rapid.T) {
				if !slices.EqualFunc(got[:], want[:], slices.Equal) {
					t.Fatalf("got %v, want %v", got, want)
				}
			},
		})
	})
}
