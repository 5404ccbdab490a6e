package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/weft/weft/runtime/internal/contrast"
)

//go:embed web
var web embed.FS

// page is all that the scripts know. web/model.js has the same types.
type page struct {
	Program   string    `json:"program"`
	Setting   string    `json:"-"`
	Findings  []finding `json:"findings"`  // the weightiest first
	Omissions []string  `json:"omissions"` // what was left out for lack of room

	Run            *Run                 `json:"run"` // nil for a check or a comparison
	Time           Time                 `json:"time"`
	Configurations []*configurationView `json:"configurations"`
	Loops          []sourceLoopView     `json:"loops"`
	Fabric         *fabricView          `json:"fabric"`
	Memory         *execution           `json:"memory"`
	Comparison     *comparisonView      `json:"comparison"`
	// Statistics is for weft compare, which reads it back from the page.
	Statistics *contrast.Run `json:"statistics,omitzero"`

	Places  []place  `json:"places"`
	Sources []source `json:"sources"`

	places *places
}

func newPage(program string) *page { return &page{Program: program, places: newPlaces()} }

func (p *page) write(out io.Writer) error {
	p.Places, p.Sources = p.places.list, p.places.sources()
	layout, err := template.ParseFS(web, "web/page.html")
	if err != nil {
		return err
	}
	style, err := concatenate("style.css")
	if err != nil {
		return err
	}
	// They share one scope, and the last one starts the others.
	script, err := concatenate("model.js", "dom.js", "keyboard.js", "theme.js", "headline.js", "summary.js", "comparison.js",
		"source.js", "picture.js", "layout.js", "ordering.js", "viewport.js", "graph.js", "fabric.js", "player.js", "details.js",
		"search.js", "memory.js", "main.js")
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(script))
	err = layout.Execute(out, struct {
		Page         *page
		Style        template.CSS
		Script       template.JS
		ScriptDigest string
	}{p, template.CSS(style), template.JS(script), base64.StdEncoding.EncodeToString(digest[:])})
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func concatenate(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		text, err := web.ReadFile("web/" + name)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	// A browser takes the script's digest after it has dropped these.
	return strings.ReplaceAll(all.String(), "\r\n", "\n"), nil
}
