package main

import (
	"strconv"

	"github.com/weft/weft/internal/bytesize"
)

// byteSize is a number of bytes, written with an optional binary unit.
type byteSize uint64

func (s *byteSize) Type() string   { return "size" }
func (s *byteSize) String() string { return strconv.FormatUint(uint64(*s), 10) }

func (s *byteSize) Set(text string) error {
	bytes, err := bytesize.Parse(text)
	if err == nil {
		*s = byteSize(bytes)
	}
	return err
}
