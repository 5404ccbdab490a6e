package native

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/weft/weft/internal/cache"
)

const (
	// pipeDelay bounds the wait for the children of a cancelled compiler.
	pipeDelay = 200 * time.Millisecond
	// keptFiles bounds the cache. Each file has about 200 kB.
	keptFiles = 256
)

// builder keeps what it compiles in dir, which other runs may share.
type builder struct{ compiler, dir string }

// build returns the path of p's executable.
func (b builder) build(ctx context.Context, p Program) (string, error) {
	// The runtime is optimised already.
	shared, err := b.compile(ctx, p.Runtime, "-Xclang", "-disable-llvm-passes", "-c")
	if err != nil {
		return "", err
	}
	// The kernels' conditions depend on the data, so each branch that clang spares them is a misprediction less.
	return b.compile(ctx, p.Rules, "-mllvm", "-jump-is-expensive", "-mllvm", "-x86-cmov-converter=false", "-x", "none", shared, "-pthread", "-lm")
}

// compile returns the path of what clang makes of some LLVM text.
func (b builder) compile(ctx context.Context, text string, flags ...string) (string, error) {
	flags = append([]string{"-O2", "-Wno-override-module", "-x", "ir", "-"}, flags...)
	store := cache.Cache{Dir: b.dir, MaxEntries: keptFiles}
	return store.Build(ctx, cache.Digest(fmt.Append(nil, b.compiler, flags), []byte(text)), func(path string) error {
		cmd := exec.CommandContext(ctx, b.compiler, append(flags, "-o", path)...)
		cmd.Stdin, cmd.WaitDelay = strings.NewReader(text), pipeDelay
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s cannot build the program: %w\n%.2000s", b.compiler, err, output)
		}
		return nil
	})
}
