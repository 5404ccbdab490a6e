//go:build !unix

package filelock

import (
	"errors"
	"os"
)

func flock(*os.File, Mode) error { return errors.ErrUnsupported }
