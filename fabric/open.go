package fabric

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

// DefaultPreset names the fabric to use when the user chooses none.
const DefaultPreset = "mesh8x8"

//go:embed presets/*.yaml
var presetFiles embed.FS

// presetCosts ends the description of every preset.
//
//go:embed costs.yaml
var presetCosts string

// Preset is a built-in fabric.
type Preset struct {
	Name        string
	Description string // one line
}

// Presets lists the built-in fabrics by name.
func Presets() []Preset {
	return []Preset{
		{"cached8x8", "mesh8x8 with two levels of cache, DRAM and a scratchpad"},
		{"dynamic8x8", "mesh8x8, with loops that run ahead of their exits and several resident configurations"},
		{"mesh4x4", "16 PEs with realistic latencies, 8 memory ports and 4 banks"},
		{"mesh8x8", "64 PEs with realistic latencies, 16 memory ports and 8 banks (the default)"},
		{"unit8x8", "64 PEs whose operations all take one cycle, for comparing with other tools"},
	}
}

// Open returns the preset of that name, or else reads the YAML file at that path.
// Each override is KEY=VALUE, as for --set.
func Open(nameOrPath string, overrides []string) (*Fabric, error) {
	if text, err := presetFiles.ReadFile("presets/" + nameOrPath + ".yaml"); err == nil {
		return Parse(nameOrPath, append(text, presetCosts...), overrides)
	}
	text, err := readDescription(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		var names []string
		for _, preset := range Presets() {
			names = append(names, preset.Name)
		}
		return nil, ir.Errorf(ir.Position{}, "fabric %q is neither a preset nor a file", nameOrPath).
			WithRemedy("%s", suggest.Instead(nameOrPath, names))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the fabric: %w", err)
	}
	return Parse(nameOrPath, text, overrides)
}

// readDescription reads just enough of an oversized file for Parse to refuse it.
func readDescription(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, yamltree.MaxBytes+1))
}

// Parse reads a YAML description, applies the overrides and checks the result.
// Its errors are of type [*ir.Error]. docs/reference/fabrics.md lists the keys.
func Parse(filename string, text []byte, overrides []string) (*Fabric, error) {
	root, err := yamltree.Parse(filename, text)
	if err != nil {
		return nil, err
	}
	if root.Shape != yamltree.Map {
		return nil, ir.Errorf(root.Pos, "a fabric description is a YAML map that begins with \"version: %d\"", newestVersion)
	}
	if err := checkVersion(root); err != nil {
		return nil, err
	}
	for _, override := range overrides {
		if err := yamledit.Override(root, override); err != nil {
			return nil, err
		}
	}
	if root.Get("name") == nil {
		stem := strings.TrimSuffix(filepath.Base(filename), filepath.Ext(filename))
		yamledit.Set(root, "name", &yamltree.Value{Pos: root.Pos, Text: stem})
	}
	return build(root)
}

// With returns the fabric that f's description gives under further overrides.
func (f *Fabric) With(overrides ...string) (*Fabric, error) {
	text, err := f.MarshalText()
	if err != nil {
		return nil, err
	}
	return Parse(f.Name, text, overrides)
}
