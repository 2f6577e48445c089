package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var shell = flag.String("shell", "bash", "the shell that the guides are pasted into, such as zsh")

var (
	// stepPattern finds a block of commands in Markdown, and the block of output that follows it, if one does.
	stepPattern = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
	idPattern   = regexp.MustCompile(`\b([a-z]+_)[0-9a-z]{26}\b`)
	timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
)

// A step is some commands, and the output that a page shows for them.
type step struct{ commands, output string }

func readSteps(t *testing.T, page string) (steps []step) {
	text, err := os.ReadFile(page)
	Must(t, err)
	for _, blocks := range stepPattern.FindAllStringSubmatch(string(text), -1) {
		steps = append(steps, step{blocks[1], blocks[2]})
	}
	return steps
}

// The pages run at the same time against one dev, and twice each, so none can depend on what was pasted before it.
func TestGuidesPrintWhatTheyShow(t *testing.T) {
	for _, program := range []string{*shell, "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the guides need %s, which is not installed", program)
		}
	}
	t.Parallel()
	guides, err := filepath.Glob("../../docs/guides/[a-z]*.md")
	Must(t, err)
	Equal(t, "some guides were found", len(guides) > 0, true)
	pages := map[string][]step{}
	for _, guide := range guides {
		pages[filepath.Base(guide)] = readSteps(t, guide)
	}
	// These open with an example. Their other commands, such as make test, show no output and are not run.
	for _, page := range []string{"README.md", "docs/api.md", "docs/ledger.md", "docs/payments.md", "docs/payouts.md", "docs/adjustments.md", "docs/events.md"} {
		pages[filepath.Base(page)] = slices.DeleteFunc(readSteps(t, "../../"+page), func(s step) bool { return s.output == "" })
	}

	databaseURL := New(t).URL
	root := runningCheckout(t, databaseURL)
	var pasting sync.WaitGroup
	for name, steps := range pages {
		pasting.Go(func() { t.Run(name, func(t *testing.T) { pasteTwice(t, root, databaseURL, steps) }) })
	}
	pasting.Wait()
}

// runningCheckout returns a folder that is like the repository's root while make run is running.
func runningCheckout(t *testing.T, databaseURL string) string {
	root := t.TempDir()
	docs, err := filepath.Abs("../../docs")
	Must(t, err)
	self, err := os.Executable()
	Must(t, err)
	Must(t, os.Symlink(docs, filepath.Join(root, "docs")))
	Must(t, os.Mkdir(filepath.Join(root, ".bin"), 0o700))
	Must(t, os.Symlink(self, filepath.Join(root, ".bin", "sekali")))
	startDev(t, filepath.Join(root, ".data"), "--database-url="+databaseURL, "--wait=30s") // a busy machine must not turn a 201 into a 202
	return root
}

// pasteTwice runs a page's steps twice in one shell, and compares what each prints with what the page shows.
func pasteTwice(t *testing.T, root, databaseURL string, steps []step) {
	const endOfStep = "--- end of step ---\n"
	var script string
	for _, s := range steps {
		script += s.commands + "echo " + endOfStep
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, *shell, "-c", script+script)
	cmd.Dir, cmd.WaitDelay = root, time.Second
	cmd.Env = append(os.Environ(), "RUN_AS_SEKALI=1", "DATABASE_URL="+databaseURL, "TMPDIR="+t.TempDir())
	printed, err := cmd.CombinedOutput()
	outputs := strings.Split(strings.ReplaceAll(string(printed), "\r", ""), endOfStep)
	if len(steps) == 0 || len(outputs) != 2*len(steps)+1 {
		t.Fatalf("the page's %d steps did not run to their end: %v\n%s", len(steps), err, printed)
	}
	for paste := range 2 {
		printedIDs, shownIDs := idNumbers{}, idNumbers{}
		for i, s := range steps {
			if got := outputs[paste*len(steps)+i]; printedIDs.generalize(got) != shownIDs.generalize(s.output) {
				t.Fatalf("paste %d of\n%s\nprinted\n%s\nbut the page shows\n%s", paste+1, s.commands, got, s.output)
			}
		}
	}
}

// idNumbers numbers ids in the order in which they first appear.
type idNumbers map[string]int

// generalize replaces what differs between runs. Where a page shows one id twice, a run must print one id twice too.
func (numbers idNumbers) generalize(output string) string {
	return idPattern.ReplaceAllStringFunc(timePattern.ReplaceAllString(output, "TIME"), func(id string) string {
		if _, seen := numbers[id]; !seen {
			numbers[id] = len(numbers)
		}
		return fmt.Sprint(idPattern.ReplaceAllString(id, "$1"), numbers[id])
	})
}
