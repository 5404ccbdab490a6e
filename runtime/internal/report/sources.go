package report

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim"
)

const (
	maxSourceBytes = 16 << 20
	maxLineBytes   = 400
	contextLines   = 8
)

// placeID indexes page.Places.
type placeID int32

const nowhere placeID = 0

// place is a line of source that the page refers to.
type place struct {
	File string `json:"file"`
	Line int32  `json:"line"`
}

type places struct {
	list []place
	ids  map[place]placeID
}

func newPlaces() *places { return &places{list: []place{nowhere: {}}, ids: map[place]placeID{}} }

func (p *places) of(pos ir.Position) placeID {
	if pos.Line <= 0 {
		return nowhere
	}
	at := place{pos.File, pos.Line}
	if p.ids[at] == nowhere {
		p.ids[at] = placeID(len(p.list))
		p.list = append(p.list, at)
	}
	return p.ids[at]
}

func (p *places) name(id placeID) string {
	return wording.Line(ir.Position{File: p.list[id].File, Line: p.list[id].Line})
}

func (p *places) ofSite(site *sim.Site) placeID {
	if site == nil {
		return nowhere
	}
	return p.of(site.Pos)
}

// source is the lines of one file that the page refers to, with those around them.
type source struct {
	File     string       `json:"file"`
	Readable bool         `json:"readable"`
	Lines    []sourceLine `json:"lines"`
}

type sourceLine struct {
	Number int32   `json:"number"`
	Text   string  `json:"text"`
	Place  placeID `json:"place"`
}

// sources lists the files in the order in which the page first refers to them.
func (p *places) sources() []source {
	var files []string
	used := map[string][]int32{}
	for _, at := range p.list[1:] {
		if used[at.File] == nil {
			files = append(files, at.File)
		}
		used[at.File] = append(used[at.File], at.Line)
	}
	var all []source
	for _, file := range files {
		all = append(all, p.excerpt(file, used[file]))
	}
	return all
}

func (p *places) excerpt(file string, used []int32) source {
	text := readSource(file)
	shown := map[int32]string{}
	for _, number := range used {
		shown[number] = ""
		for near := max(int(number)-contextLines, 1); near <= min(int(number)+contextLines, len(text)); near++ {
			shown[int32(near)] = wording.Shorten(strings.TrimRight(text[near-1], "\r"), maxLineBytes)
		}
	}
	excerpt := source{File: file, Readable: text != nil}
	for _, number := range slices.Sorted(maps.Keys(shown)) {
		excerpt.Lines = append(excerpt.Lines, sourceLine{number, shown[number], p.ids[place{file, number}]})
	}
	return excerpt
}

// readSource returns nil for a file that it cannot or may not read. Debug information
// can name any file at all, and pages get passed around, so it reads only source code.
func readSource(file string) []string {
	extensions := []string{".c", ".h", ".i", ".inc", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".rs", ".ll", ".litmus"}
	if !slices.Contains(extensions, strings.ToLower(filepath.Ext(file))) {
		return nil
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	const byteOrderMark = "\ufeff"
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(string(data), byteOrderMark), "\n"), "\n")
}
