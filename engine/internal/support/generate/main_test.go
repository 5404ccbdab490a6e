package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/support"
)

func TestEmbeddedRuntimeIsCurrent(t *testing.T) {
	t.Chdir("..")
	want, err := stamp()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasSuffix(support.IR, want) {
		t.Errorf("%s is out of date; run go generate ./engine/internal/support", target)
	}
}
