package main

import (
	"testing"

	"github.com/weft/weft/tests/testenv"
)

func TestProjectsBuildAsTheyAre(t *testing.T) {
	testenv.Clang(t)
	for _, tool := range []string{"make", "cmake", "ar"} {
		testenv.Tool(t, tool)
	}
	runScripts(t, "testdata/projects")
}
