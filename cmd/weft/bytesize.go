package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// byteSize is a number of bytes, written with an optional binary unit.
type byteSize uint64

var byteSizeSyntax = regexp.MustCompile(`^([0-9]+)(?:([KMGT])I?)?B?$`)

func (s *byteSize) Type() string   { return "size" }
func (s *byteSize) String() string { return strconv.FormatUint(uint64(*s), 10) }

func (s *byteSize) Set(text string) error {
	parts := byteSizeSyntax.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return errors.New("write a whole number of bytes, or one followed by K, M, G or T")
	}
	shift := map[string]int{"K": 10, "M": 20, "G": 30, "T": 40}[parts[2]]
	count, err := strconv.ParseUint(parts[1], 10, 64)
	if err != nil || count > math.MaxInt64>>shift {
		return errors.New("the size is too large")
	}
	*s = byteSize(count << shift)
	return nil
}
