package testenv

import (
	"path/filepath"
	"testing"
)

// ManualPages returns the path of every page under the docs folder of the repository at root.
func ManualPages(t testing.TB, root string) []string {
	t.Helper()
	var pages []string
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		matches, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, matches...)
	}
	if len(pages) == 0 {
		t.Fatalf("%s has no manual", root)
	}
	return pages
}
