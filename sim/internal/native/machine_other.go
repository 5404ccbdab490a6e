//go:build !(amd64 && unix)

package native

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
)

func supported() bool { return false }

func enter(_, _ *byte, _ *uint64, _ *memory.Window, _ int) code.PC {
	panic("native: there is no back end for this platform")
}

func mapWritable(int) ([]byte, error) { return nil, errors.ErrUnsupported }
func makeExecutable([]byte) error     { return errors.ErrUnsupported }
func unmap([]byte)                    {}
