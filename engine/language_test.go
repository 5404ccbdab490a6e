package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/runtime"
)

// Each program lists its whole output in comments, worked out from the manual.
func TestLanguage(t *testing.T) {
	paths, err := filepath.Glob("testdata/language/*.dl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			succeed(t, err)
			outputs, err := enginetest.NewOracle(t, string(source)).Step(t, nil)
			succeed(t, err)
			if got, want := sortedRows(outputs), commentedRows(string(source)); !slices.Equal(got, want) {
				t.Fatalf("the reference has wrong rows %q and lacks %q", without(got, want), without(want, got))
			}
			options := engine.Options{Workers: 2, Simulation: runtime.Options{On: runtime.DFG}}.WithTinyBatches()
			agreeWithReference(t, string(source), [][]enginetest.Update{nil}, options)
		})
	}
}

func commentedRows(source string) []string {
	var rows []string
	for line := range strings.SplitSeq(source, "\n") {
		if row, ok := strings.CutPrefix(line, "//> "); ok {
			rows = append(rows, strings.ReplaceAll(row, " | ", "\t"))
		}
	}
	slices.Sort(rows)
	return rows
}

func TestCases(t *testing.T) {
	enginetest.EachCase(t, "testdata", func(t *testing.T, c enginetest.Case) {
		options := onCore
		options.Workers = 2
		instance := start(t, compile(t, string(c.Source), engine.CompileOptions{SingleStep: true}), options)
		succeed(t, instance.Load(t.Context(), c.Facts))
		step(t, instance)
		dir := t.TempDir()
		succeed(t, instance.Save(t.Context(), dir))
		c.RequireOutput(t, dir)
	})
}
