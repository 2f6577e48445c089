package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var (
	codeBlockPattern   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	linkPattern        = regexp.MustCompile(`\]\(([^):]+)\)`) // an address with a scheme has a colon
	runbookPattern     = regexp.MustCompile(`runbook: (\S+)`)
	headingPattern     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuationPattern = regexp.MustCompile(`[^\w -]`)
)

// readProse returns a file's text without its blocks of code.
func readProse(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	Must(t, err)
	return codeBlockPattern.ReplaceAllString(string(text), "")
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, heading := range headingPattern.FindAllStringSubmatch(readProse(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuationPattern.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksInTheDocsResolve(t *testing.T) {
	t.Parallel()
	pages := map[string]*regexp.Regexp{"../../README.md": linkPattern, "../../docs/alerts.yml": runbookPattern}
	Must(t, filepath.WalkDir("../../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages[path] = linkPattern
		}
		return err
	}))
	for page, pattern := range pages {
		for _, link := range pattern.FindAllStringSubmatch(readProse(t, page), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, file)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to %s, which is not a heading", page, link[1])
			}
		}
	}
}
