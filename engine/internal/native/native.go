// Package native builds a compiled Datalog program with clang and runs it as a
// process of its own, on real threads.
package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weft/weft/lowering/clang"
)

// platform is the one whose C library the runtime was compiled against.
const platform = "linux/amd64"

// Program is two modules of LLVM text and how to build them.
type Program struct {
	Runtime, Rules string
	Clang          string // as in clang.Options
	// CacheDir, if set, is a folder that keeps what clang builds between runs.
	CacheDir string
}

// Run builds the program and runs it until it ends or ctx does.
func (p Program) Run(ctx context.Context, stdin io.Reader, stdout io.Writer) (err error) {
	if here := runtime.GOOS + "/" + runtime.GOARCH; here != platform {
		return fmt.Errorf("a native run needs %s, and this is %s; use --on core", platform, here)
	}
	compiler, err := clang.Find(clang.Options{Clang: p.Clang})
	if err != nil {
		return fmt.Errorf("%w; a native run needs clang, so install it or choose one with --clang or WEFT_CLANG", err)
	}
	root := p.CacheDir
	if root == "" {
		if root, err = os.MkdirTemp("", "weft-datalog-"); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, os.RemoveAll(root)) }()
	}
	executable, err := builder{compiler, filepath.Join(root, "datalog")}.build(ctx, p)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return execute(ctx, executable, stdin, stdout)
}

func execute(ctx context.Context, executable string, stdin io.Reader, stdout io.Writer) error {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, executable)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	// Large tables are read all over, and with small pages most reads would miss the TLB.
	// A block that is mapped on its own also grows without being copied.
	cmd.Env = append([]string{"GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x100000"}, os.Environ()...)
	// With cmd.Stdin, the wait for a process that has died would last until stdin ends.
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		// Either failure means that the process is going, and Wait says why.
		_, _ = io.Copy(input, stdin)
		_ = input.Close()
	}()
	if err := cmd.Wait(); err != nil {
		return cmp.Or(ctx.Err(), errors.New(strings.TrimSpace(fmt.Sprintf("the native program failed: %v\n%s", err, &stderr))))
	}
	return nil
}
