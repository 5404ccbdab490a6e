package libc_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/tests/testenv"
)

const eacces = 13

// makeTree returns a directory that holds work, work2 and data, each with a
// file. The links in work lead to their targets by various ways.
func makeTree(t *testing.T) string {
	top := t.TempDir()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{"work", "work2", "data"} {
		check(os.Mkdir(filepath.Join(top, dir), 0o700))
		check(os.WriteFile(filepath.Join(top, dir, "file"), []byte(dir), 0o600))
	}
	for link, target := range map[string]string{
		"near": filepath.Join(top, "work/file"), "far": filepath.Join(top, "data/file"),
		"dir": "../data", "dangling": "../work2/new",
	} {
		check(os.Symlink(target, filepath.Join(top, "work", link)))
	}
	return top
}

func TestOnlyAllowedDirectoriesCanBeRead(t *testing.T) {
	top := makeTree(t)
	for _, example := range []struct {
		path            string
		alone, withData bool
	}{
		{"file", true, true},
		{"near", true, true},
		{"../work/file", true, true},
		{top + "/work/file", true, true},
		{"../data/file", false, true},
		{top + "/data/file", false, true},
		{"far", false, true},
		{"dir/file", false, true},
		{"../work2/file", false, false},
		{"dir/../work2/file", false, false},
		{"../missing", false, false},
		{"..", false, false},
	} {
		for want, allowed := range map[*bool][]string{&example.alone: nil, &example.withData: {"../data"}} {
			p := start(t, libc.Config{Dir: top + "/work", AllowedDirs: allowed})
			opened := p.call("fopen", p.string(example.path), p.string("r")) != 0
			equal(t, "whether "+example.path+" opens", opened, *want)
			if !opened {
				expectRefusal(p, example.path)
			}
		}
	}
}

func expectRefusal(p *process, path string) {
	p.Helper()
	equal(p, "errno for "+path, p.errno(), eacces)
	message := p.finish()
	if strings.Count(message, "\n") != 1 || !strings.Contains(message, path) || !strings.Contains(message, "--allow-dir") {
		p.Errorf("the refusal of %s prints %q", path, message)
	}
}

func TestNothingOutsideCanBeChanged(t *testing.T) {
	top := makeTree(t)
	for _, attempt := range []struct {
		path string
		call func(p *process, path memory.Address) uint64
	}{
		{"dangling", func(p *process, path memory.Address) uint64 { return p.call("creat", path, 0o600) }},
		{"far", func(p *process, path memory.Address) uint64 { return p.call("creat", path, 0o600) }},
		{"dir/file", func(p *process, path memory.Address) uint64 { return p.call("unlink", path) }},
		{"../work2/new", func(p *process, path memory.Address) uint64 { return p.call("mkdir", path, 0o700) }},
		{"../work2/new", func(p *process, path memory.Address) uint64 { return p.call("rename", p.string("file"), path) }},
		{"dir/file", func(p *process, path memory.Address) uint64 { return p.call("rename", path, p.string("new")) }},
	} {
		p := start(t, libc.Config{Dir: top + "/work"})
		equal(t, "the result for "+attempt.path, attempt.call(p, p.string(attempt.path)), minusOne)
		expectRefusal(p, attempt.path)
	}
	p := start(t, libc.Config{Dir: top + "/work"})
	equal(t, "unlink of a link that leads outside", p.call("unlink", p.string("far")), 0)
	equal(t, "the file outside", string(testenv.OrPanic(os.ReadFile(top+"/data/file"))), "data")
	equal(t, "the number of files in work2", len(testenv.OrPanic(os.ReadDir(top+"/work2"))), 1)
}

func TestOpenCanRefuseALink(t *testing.T) {
	const noFollow, eloop = 0o400000, 40
	p := start(t, libc.Config{Dir: makeTree(t) + "/work"})
	equal(t, "open of a link", p.call("open", p.string("near"), noFollow), minusOne)
	equal(t, "errno", p.errno(), eloop)
	equal(t, "open of a file", p.call("open", p.string("file"), noFollow), 3)
}

// The error numbers are those that Linux gives.
func TestLinksAndSlashes(t *testing.T) {
	const enoent, eexist, enotdir, eloop = 2, 17, 20, 40
	work := makeTree(t) + "/work"
	err := errors.Join(
		os.Mkdir(work+"/empty", 0o700), os.Symlink("empty", work+"/alias"), os.Symlink("loop", work+"/loop"),
		os.Symlink("lost", work+"/chain"), os.Symlink(work+"/new", work+"/lost"),
	)
	if err != nil {
		t.Fatal(err)
	}
	p := start(t, libc.Config{Dir: work})
	info := p.bytes(make([]byte, 144))
	for _, example := range []struct {
		function, path string
		second, want   uint64
	}{
		{"stat", "chain", info, enoent}, {"stat", "loop", info, eloop}, {"mkdir", work + "/", 0o700, eexist},
		{"rmdir", "alias/", 0, enotdir}, {"unlink", "alias/", 0, enotdir}, {"remove", "alias/", 0, enotdir},
		{"rename", "alias/", p.string("other"), enotdir}, {"rename", "empty", p.string("alias/"), enotdir},
	} {
		what := example.function + " of " + example.path
		equal(t, what, p.call(example.function, p.string(example.path), example.second), minusOne)
		equal(t, "errno after "+what, p.errno(), example.want)
	}
	equal(t, "creat through links", p.call("creat", p.string("chain"), 0o600), 3)
	equal(t, "stat of the new file", p.call("stat", p.string("new"), info), 0)
	equal(t, "the output", p.finish(), "")
}

func TestRenameOutOfANestedDirectory(t *testing.T) {
	top := makeTree(t)
	p := start(t, libc.Config{Dir: top + "/work", AllowedDirs: []string{".."}})
	equal(t, "rename", p.call("rename", p.string("file"), p.string("../moved")), 0)
	equal(t, "the file", string(testenv.OrPanic(os.ReadFile(top+"/moved"))), "work")
}

func TestCloseFlushesFiles(t *testing.T) {
	dir := t.TempDir()
	p := start(t, libc.Config{Dir: dir})
	p.call("fputs", p.string("kept"), p.call("fopen", p.string("out"), p.string("w")))
	p.finish()
	equal(t, "the file", string(testenv.OrPanic(os.ReadFile(dir+"/out"))), "kept")
}

func TestAnAllowedDirectoryMustExist(t *testing.T) {
	_, err := libc.New(memory.NewSpace(memoryLimit), libc.Config{Dir: t.TempDir(), AllowedDirs: []string{"missing"}})
	if err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("New gives the error %v", err)
	}
}
