//go:build !linux

package machine

import "os"

func enlarge(*os.File) {}
