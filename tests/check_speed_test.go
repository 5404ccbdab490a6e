package tests

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

var checkedPrograms = flag.String("checked", "../examples/lockfree/*.c", "the programs that BenchmarkCheck explores")

func BenchmarkCheck(b *testing.B) {
	for _, path := range testenv.Must(filepath.Glob(*checkedPrograms))(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			program := loadAsWritten(b, testenv.Clang(b), path)
			var executions uint64
			for b.Loop() {
				executions += testenv.Must(runtime.Check(b.Context(), program, runtime.CheckOptions{}))(b).Executions
			}
			b.ReportMetric(float64(executions)/b.Elapsed().Seconds(), "executions/s")
		})
	}
}
