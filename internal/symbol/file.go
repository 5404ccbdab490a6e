package symbol

import (
	"path"
	"strings"
)

// File drops the detours in the path of a file that another includes.
func File(name string) string {
	if strings.Contains(name, "/../") {
		return path.Clean(name)
	}
	return name
}
