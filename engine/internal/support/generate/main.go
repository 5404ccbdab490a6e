// Command generate compiles the Datalog runtime. It runs in the support package's folder.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/lowering/clang"
)

const (
	// compiler is pinned, as each release writes other text. Later releases read the oldest's.
	compiler = "clang-14"
	source   = "c/runtime.c"
	target   = "runtime.ll"
)

func main() {
	if err := generate(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context) error {
	text, err := clang.Compile(ctx, source, clang.Options{Clang: compiler, Warnings: os.Stderr})
	if err != nil {
		return err
	}
	last, err := stamp()
	if err != nil {
		return err
	}
	return os.WriteFile(target, append(text, last...), 0o644)
}

// stamp returns a comment with a digest of the C sources. The text itself cannot show that it is
// current, as it varies with the C library's headers on the machine that compiles it.
func stamp() (string, error) {
	paths, err := filepath.Glob("*/*.[ch]")
	if err != nil {
		return "", err
	}
	var sources []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		sources = append(sources, text...)
	}
	return fmt.Sprintf("; sources: sha256 %x\n", sha256.Sum256(sources)), nil
}
