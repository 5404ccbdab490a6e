package report

import (
	"strings"
	"testing"
)

func TestHostCodeBetweenPartsIsNotCodeOutsideKernels(t *testing.T) {
	run := &Run{
		Cycles:  1000,
		Threads: []Thread{{End: 1000, Time: Time{Host: 100, Split: 500, Configuration: 200, Kernel: 200}}},
		Kernels: []Kernel{{Name: "whole", Calls: 50, Launches: 50}, {Name: "parted", Calls: 1, Launches: 40, SplitCycles: 500}},
	}
	p := newPage("test")
	p.Time = run.split()
	f, wins := p.diagnoseOutsideKernels(run)
	if !wins || f.Cause != split || !strings.Contains(f.Text, "split of parted") || !strings.Contains(f.Text, "50%") {
		t.Errorf("got %+v", f)
	}
}
