package clang

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var openMPDirective = regexp.MustCompile(`#\s*pragma\s+omp\b|_Pragma\s*\(\s*"\s*omp\b|#\s*include\s*[<"]omp\.h`)

const (
	withOpenMP = "-fopenmp=libomp"
	// warnOfOpenMP also finds the pragmas that macros build, which a search of the source misses.
	warnOfOpenMP = "-Wsource-uses-openmp"
)

// runWithOpenMPIfUsed compiles a source file with OpenMP if it or a header has a directive, even one
// that stands under #ifdef _OPENMP. It may leave a file in scratch.
func (c compiler) runWithOpenMPIfUsed(ctx context.Context, scratch string, args []string) ([]byte, error) {
	if !hasDirective(c.path) {
		list := filepath.Join(scratch, "headers")
		var warnings bytes.Buffer
		trial := c
		trial.options.Warnings = &warnings
		text, err := trial.run(ctx, nil, args, []string{warnOfOpenMP, "-Wno-error=source-uses-openmp", "-Xclang", "-header-include-file", "-Xclang", list})
		if !bytes.Contains(warnings.Bytes(), []byte(warnOfOpenMP)) && !listsDirective(list) {
			if err != nil {
				return nil, err
			}
			return text, c.options.warn(warnings.Bytes())
		}
	}
	return c.run(ctx, nil, []string{withOpenMP}, args)
}

// hasDirective leaves a file that cannot be read for clang to report.
func hasDirective(path string) bool {
	source, _ := os.ReadFile(path)
	return bytes.Contains(source, []byte("omp")) && openMPDirective.Match(source)
}

// listsDirective reports whether any header named in the file list has an OpenMP directive.
func listsDirective(list string) bool {
	headers, _ := os.ReadFile(list) // there is none if clang stopped early
	for header := range strings.Lines(string(headers)) {
		if hasDirective(strings.TrimSuffix(header, "\n")) {
			return true
		}
	}
	return false
}
