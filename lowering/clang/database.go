package clang

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/weft/weft/ir"
)

const databaseExtension = ".json"

// databaseEntry is as clang.llvm.org/docs/JSONCompilationDatabase.html describes it.
type databaseEntry struct {
	Directory, File, Command string
	Arguments                []string
}

// readDatabase returns the files of a compile_commands.json. Of several entries for a file, the first holds.
func readDatabase(path string) ([]*file, error) {
	if err := checkInput(path); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseDatabase(path, text)
}

func parseDatabase(path string, text []byte) ([]*file, error) {
	pos := ir.Position{File: path}
	var entries []databaseEntry
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &entries); err != nil {
		return nil, ir.Errorf(pos, "not a list of compile commands: %w", err)
	}
	var files []*file
	seen := map[string]bool{}
	for i, entry := range entries {
		if entry.Arguments == nil {
			var err error
			if entry.Arguments, err = shellquote.Split(entry.Command); err != nil {
				return nil, ir.Errorf(pos, "entry %d: %w", i+1, err)
			}
		}
		if entry.File == "" || len(entry.Arguments) == 0 {
			return nil, ir.Errorf(pos, "entry %d lacks its file or its command", i+1)
		}
		f, err := entry.file(filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		if !seen[f.path] {
			files, seen[f.path] = append(files, f), true
		}
	}
	if len(files) == 0 {
		return nil, ir.Errorf(pos, "the list of compile commands is empty")
	}
	return files, nil
}

func (e databaseEntry) file(databaseFolder string) (*file, error) {
	directory, err := filepath.Abs(within(databaseFolder, e.Directory))
	if err != nil {
		return nil, err
	}
	// parseCommand takes the compiler's name, and any wrapper's, for inputs. That does no harm.
	c := parseCommand(e.Arguments)
	f := &file{path: within(directory, e.File), directory: directory, flags: c.flags}
	for _, input := range c.inputs {
		if within(directory, input.path) == f.path {
			f.language = input.language
		}
		if strings.HasPrefix(input.path, "@") {
			return nil, ir.Errorf(ir.Position{File: f.path}, "its command takes flags from the file %s", input.path).
				WithRemedy("write them in the command")
		}
	}
	return f, nil
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// joinDatabase adds a database's files to those that the user named. If one of those is in the
// database it gets its flags from there, and the others are linked only as they are needed.
func joinDatabase(named, listed []*file) []*file {
	chosen := false
	for _, f := range named {
		// A file that cannot be found is reported when it is read.
		info, _ := os.Stat(f.path)
		index := slices.IndexFunc(listed, func(entry *file) bool {
			other, _ := os.Stat(entry.path)
			return os.SameFile(info, other)
		})
		if index >= 0 {
			*f, chosen = *listed[index], true
			listed = slices.Delete(listed, index, index+1)
		}
	}
	for _, f := range listed {
		f.onDemand = chosen
	}
	return append(named, listed...)
}

// checkOneMain explains what to do about a database that holds several programs.
func checkOneMain(files []*file) error {
	var mains []string
	for _, f := range files {
		if f.directory != "" && mainDefinition.Match(f.text) {
			mains = append(mains, f.path)
		}
	}
	if len(mains) > 1 {
		return ir.Errorf(ir.Position{}, "the compile commands hold several programs").
			WithRemedy("also name the one file with main that you mean: %s", strings.Join(mains, ", "))
	}
	return nil
}
