package draft_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/internal/draft"
)

// begin returns a draft that holds "new", of a file that holds "old".
func begin(ctx context.Context, t *testing.T) (*draft.File, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.txt")
	if err := draft.WriteFile(ctx, path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	file, err := draft.Create(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Write([]byte("new")); err != nil {
		t.Fatal(err)
	}
	return file, path
}

func expectOnly(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("the file holds %q, want %q: %v", got, want, err)
	}
	if files, err := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v: %v", files, err)
	}
}

func TestDiscardLeavesTheEarlierFile(t *testing.T) {
	file, path := begin(t.Context(), t)
	file.Discard()
	expectOnly(t, path, "old")
}

func TestWorkThatStopsInTimeCanCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		file, path := begin(ctx, t)
		cancel()
		time.Sleep(draft.Grace / 2)
		if err := file.Commit(); err != nil {
			t.Error(err)
		}
		time.Sleep(draft.Grace)
		expectOnly(t, path, "new")
	})
}

func TestWorkThatIsStuckLeavesNoDraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		file, path := begin(ctx, t)
		cancel()
		time.Sleep(2 * draft.Grace)
		expectOnly(t, path, "old")
		if file.Commit() == nil {
			t.Error("a draft that is gone was committed")
		}
	})
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Skip("no symbolic links here:", err)
	}
}

func TestLinksLeadToAFileThatIsNotThereYet(t *testing.T) {
	links, results := t.TempDir(), t.TempDir()
	path, target := filepath.Join(links, "first"), filepath.Join(results, "out.txt")
	link(t, "second", path)
	link(t, target, filepath.Join(links, "second"))
	if err := draft.WriteFile(t.Context(), path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, target, "new")
}

func TestAPathThatCannotBeOpenedFailsBeforeTheWork(t *testing.T) {
	dir := t.TempDir()
	link(t, "loop", filepath.Join(dir, "loop"))
	link(t, filepath.Join("missing", "out.txt"), filepath.Join(dir, "lost"))
	for _, name := range []string{"loop", "lost", strings.Repeat("long", 100)} {
		if file, err := draft.Create(t.Context(), filepath.Join(dir, name)); err == nil {
			file.Discard()
			t.Errorf("%.20s got a draft", name)
		}
	}
}

func TestPermissionsSurviveTheUmask(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no permission bits")
	}
	path := filepath.Join(t.TempDir(), "out.txt")
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		err := errors.Join(os.WriteFile(path, nil, mode), os.Chmod(path, mode), draft.WriteFile(t.Context(), path, nil))
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != mode {
			t.Errorf("got %v and %v, want the mode %v", info, err, mode)
		}
	}
}
