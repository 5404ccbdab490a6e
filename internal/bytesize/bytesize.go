// Package bytesize reads and writes numbers of bytes with binary units.
package bytesize

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var syntax = regexp.MustCompile(`^([0-9]+) ?(?:([KMGT])I?)?B?$`)

// Parse reads a whole number with an optional unit, as in 4096, 32K or 1MiB.
func Parse(text string) (uint64, error) {
	parts := syntax.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return 0, errors.New("write a whole number of bytes, or one followed by K, M, G or T")
	}
	shift := map[string]int{"K": 10, "M": 20, "G": 30, "T": 40}[parts[2]]
	count, err := strconv.ParseUint(parts[1], 10, 64)
	if err != nil || count > math.MaxInt64>>shift {
		return 0, errors.New("the size is too large")
	}
	return count << shift, nil
}

// Format uses the largest unit that leaves a whole number.
func Format(bytes int) string {
	units := []string{"bytes", "KiB", "MiB", "GiB"}
	for bytes != 0 && bytes%1024 == 0 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return fmt.Sprintf("%d %s", bytes, units[0])
}
