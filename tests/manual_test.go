package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/tests/testenv"
)

var (
	markdownLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors    = regexp.MustCompile(`[^\pL\pN _-]`)
)

func hasHeading(page []byte, anchor string) bool {
	for _, heading := range markdownHeading.FindAllSubmatch(page, -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(string(heading[1])), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	readme := string(testenv.Must(os.ReadFile("../README.md"))(t))
	pages := testenv.ManualPages(t, "..")
	for _, page := range pages {
		if !strings.Contains(readme, "("+strings.TrimPrefix(page, "../")+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, "../README.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(string(testenv.Must(os.ReadFile(page))(t)), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !hasHeading(testenv.Must(os.ReadFile(target))(t), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}
