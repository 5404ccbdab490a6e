// Package examples holds the programs that `weft example` writes out.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed */*
var files embed.FS

// Example is a folder of files.
type Example struct {
	Name    string
	Summary string // one line
	// Command runs it, in a shell whose directory is that folder.
	Command string
}

// All lists the examples, simplest first.
func All() []Example {
	const datalog = "weft datalog reachability/reachability.dl -F reachability/facts -D out"
	return []Example{
		{"histogram", "Loads and stores that may collide", "weft run histogram.ll"},
		{"fir", "A filter, to sweep over fabrics", "weft run fir.ll"},
		{"matmul", "A regular loop nest", "weft run matmul.ll"},
		{"maze", "Loops whose length depends on the data", "weft run maze.ll"},
		{"stencil", "A byte stencil that wide ports speed up", "weft run stencil.c --set memory.port_width=16"},
		{"caches", "Tiling, DMA and the size of a cache", "weft run transpose.c --fabric cached8x8"},
		{"tutorial", "A slow kernel and a missing release, for the tutorials", "weft run main.c dot1.c --report dot1.html"},
		{"suite", "Two programs to sweep, or to design a fabric for", "weft sweep suite.yaml --set rows=2"},
		{"project", "A library and two programs, to build with Make or CMake", "weft run main.c filter.c --kernel fir"},
		{"cpp", "C++ with templates, std::vector, std::atomic and std::thread", "weft run totals.cpp"},
		{"rust", "A no_std Rust kernel with atomics, called from C", "weft run main.c tally.ll"},
		{"vector", "Vectorised -O3 code", "weft run blend.ll"},
		{"macos", "LLVM IR for an arm64 Mac", "weft run orbit.ll"},
		{"datalog", "Reachability, points-to analysis and live updates", datalog},
		{"lockfree", "A queue, a deque and a ring to check", "weft check queue.c deque.c ring.c"},
		{"stm", "A transactional memory and its harness", "weft run *.c -- --arm mixed --threads 2 --commits 100"},
		{"systemc", "A SystemC platform with caches for --system, and false sharing", "weft run false_sharing.ll"},
	}
}

// Files returns the example's folder.
func (e Example) Files() (fs.FS, error) { return fs.Sub(files, e.Name) }
