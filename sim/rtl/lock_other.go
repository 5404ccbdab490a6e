//go:build !unix

package rtl

import (
	"context"
	"errors"
)

func lock(context.Context, string) (unlock func(), err error) {
	return nil, errors.New("running kernels on RTL needs Linux or macOS; weft rtl can still write the SystemVerilog")
}
