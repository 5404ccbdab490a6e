package tests

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	script "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

var screenshot = flag.Bool("screenshot", false, "write docs/images/report.png again")

// browser is one tab of Chromium. Anything on its console fails the test, as does any
// request but for the page.
type browser struct {
	t   *testing.T
	ctx context.Context

	mutex      sync.Mutex
	requests   []string
	complaints []string
}

func startBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.UserDataDir(t.TempDir()),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute))
	for _, name := range []string{"gpu", "quic", "background-networking", "component-update", "sync"} {
		options = append(options, chromedp.Flag("disable-"+name, true))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := &browser{t: t}
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.hear))
	// Closing it gently leaves no process that still writes to the profile.
	t.Cleanup(func() { _ = chromedp.Cancel(b.ctx) })
	b.do(chromedp.EmulateViewport(wideWindow, windowHeight))
	b.prefer("light")
	return b
}

func (b *browser) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *script.EventConsoleAPICalled, *script.EventExceptionThrown, *log.EventEntryAdded:
		text, _ := json.Marshal(event) // the complaint stands without it
		b.complaints = append(b.complaints, string(text))
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	testenv.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))(b.t)
}

// visit opens a page for the length of a subtest.
func (b *browser) visit(name string, page func(*testing.T) *reportPage, use func(*testing.T)) {
	parent := b.t
	defer func() { b.t = parent }()
	parent.Run(name, func(t *testing.T) {
		b.t = t
		path := filepath.Join(t.TempDir(), "report.html")
		if err := os.WriteFile(path, page(t).html, 0o666); err != nil {
			t.Fatal(err)
		}
		address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
		b.mutex.Lock()
		b.requests, b.complaints = nil, nil
		b.mutex.Unlock()
		b.do(chromedp.Navigate(address))
		use(t)

		b.mutex.Lock()
		defer b.mutex.Unlock()
		if !slices.Equal(b.requests, []string{address}) || b.complaints != nil {
			t.Errorf("requests: %q\nconsole: %s", b.requests, b.complaints)
		}
	})
}

// each evaluates an expression of e for each element that a selector matches.
func (b *browser) each(selector, expression string) []string {
	b.t.Helper()
	code := fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => String(%s))", selector, expression)
	return testenv.Must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](code)))(b.t)
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return strings.Join(b.each(selector, "e.textContent"), "\n")
}

func (b *browser) expect(selector, want string) {
	b.t.Helper()
	if got := b.text(selector); !strings.Contains(got, want) {
		b.t.Errorf("%s has %q, want %q", selector, got, want)
	}
}

// click clicks whatever is on top at an element.
func (b *browser) click(selector string) {
	b.t.Helper()
	at := b.pointOn(selector)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// reload forgets the request, as it is for the page again.
func (b *browser) reload() {
	b.do(chromedp.Reload())
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.requests = slices.Compact(b.requests)
}

// pointOn scrolls to an element or a curve, and returns a point on it.
func (b *browser) pointOn(selector string) [2]float64 {
	b.t.Helper()
	const middle = `(e => {
		e.scrollIntoView({block: 'center', inline: 'nearest'});
		if (e instanceof SVGPathElement) {
			// Arrows may cross at their middles.
			const {x, y} = e.getPointAtLength(e.getTotalLength() / 5).matrixTransform(e.getScreenCTM());
			return [x, y];
		}
		const box = e.getBoundingClientRect();
		return [box.x + Math.min(box.width / 2, 150), box.y + box.height / 2];
	})(document.querySelector(%q))`
	return testenv.Must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(middle, selector))))(b.t)
}

// tour opens every tab and every configuration.
func (b *browser) tour() {
	for _, tab := range b.each("[role=tab]:not([hidden])", "e.id") {
		b.click("#" + tab)
		if shown := b.each("[role=tabpanel]:not([hidden])", "e.id"); !slices.Equal(shown, []string{strings.Replace(tab, "tab", "panel", 1)}) {
			b.t.Errorf("%s shows %v", tab, shown)
		}
	}
	b.each("#configuration option", "(e.selected = true, e.parentNode.dispatchEvent(new Event('change')))")
}

func TestReportInChromium(t *testing.T) {
	compiler := testenv.Clang(t)
	b := startBrowser(t)
	runOf := func(path string, options runtime.Options) func(*testing.T) *reportPage {
		return func(t *testing.T) *reportPage { return reportOn(t, load(t, compiler, path), options) }
	}
	const mailbox = "../examples/tutorial/mailbox.c"

	b.visit("from a line to its actor and PE", runOf(mailbox, runtime.Options{}), func(t *testing.T) {
		_, stats := run(t, load(t, compiler, mailbox), runtime.Options{Profile: true})
		stalls := stats.Kernels[0].Configurations[0].Stalls
		want := stalls[slices.IndexFunc(stalls, func(s runtime.ActorStats) bool { return strings.Contains(s.Source, ":12:") })]
		b.click("#tab-kernel")
		b.click(`.source-line[data-line="12"]`)
		if got := b.each(".actor.selected, .pe.selected", "e.dataset.name"); !slices.Equal(got, []string{want.Actor, want.PE}) {
			t.Errorf("line 12 selects %v, want %s on %s", got, want.Actor, want.PE)
		}
		b.click(`.actor[data-name^="start"]`)
		b.expect(".source-line.selected", "void post")
		b.click(fmt.Sprintf(`.pe[data-name="%s"]`, want.PE))
		b.expect("#details", want.Actor)
		b.expect(".source-line.selected", "letter = value")
	})

	b.visit("along a reads-from arrow", runOf(mailbox, runtime.Options{}), func(*testing.T) {
		b.click(".arrow.rf .target")
		b.expect(".event.selected", "store monotonic flag")
		b.expect(".source-line.selected", "atomic_store_explicit")
		b.click(".arrow.rf .target")
		b.expect(".event.selected", "load acquire flag")
		b.expect("#event-details", "reads from thread 1: store monotonic flag: writes 1 at mailbox.c:13")
	})

	b.visit("reasons", tutorialReport(runtime.Options{NoOptimise: true}), func(*testing.T) {
		b.expect(".actor.critical .reason", "may touch the same memory")
	})

	b.visit("tokens and themes", tutorialReport(runtime.Options{}), func(t *testing.T) {
		if *screenshot {
			b.saveScreenshot("../../docs/images/report.png") // from the tutorial's folder
		}
		b.expect("#findings", "a recurrence through line 5")
		look := func() string { return fmt.Sprint(b.each("#clock, .tokens", "e.innerHTML")) }
		before := look()
		b.click("#cycle")
		if look() == before || len(b.each("#graph .tokens circle", "e")) == 0 {
			t.Errorf("the slider does not move tokens: %s", look())
		}
		b.click("#play")
		b.expect("#play", "Pause")
		light := b.each("body", "getComputedStyle(e).color")
		b.prefer("dark")
		defer b.prefer("light")
		if slices.Equal(light, b.each("body", "getComputedStyle(e).color")) {
			t.Error("the page ignores a preference for dark")
		}
	})

	b.visit("hostile text", hostileReport, func(t *testing.T) {
		b.tour()
		for _, view := range []string{"#source h2", "#source code", "#identity", "#panel-summary", "#findings"} {
			b.expect(view, hostileName)
		}
		b.expect("#source code", hostileText)
		b.expect("#panel-summary", hostileText)
		b.expect("#findings", hostileText)
		b.expect("#memory", hostileText)
		if found := b.each("script, img", "e.tagName"); len(found) != 2 {
			t.Errorf("the page has %v, want its own two scripts", found)
		}
	})

	b.useThePages()

	others := map[string]func(*testing.T) *reportPage{
		"dfg":    runOf("testdata/report/counter.c", runtime.Options{On: runtime.DFG}),
		"core":   runOf("testdata/report/counter.c", runtime.Options{On: runtime.Core}),
		"split":  runOf("../examples/matmul/matmul.c", runtime.Options{MaxActors: 20}),
		"failed": runOf("../examples/matmul/matmul.c", runtime.Options{MaxCycles: 20_000}),
		"missed": runOf(mailbox, runtime.Options{ReportWindow: runtime.Window{From: 5000, To: 6000}}),
		"check":  func(t *testing.T) *reportPage { return checkReportOn(t, load(t, compiler, mailbox)) },
		"passed": func(t *testing.T) *reportPage { return checkReportOn(t, link(t, "define i32 @main() { ret i32 0 }")) },
		"large":  largeReport,
	}
	for name, page := range others {
		b.visit(name, page, func(*testing.T) { b.tour() })
	}
}

func (b *browser) saveScreenshot(path string) {
	if err := os.WriteFile(path, testenv.Must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))(b.t), 0o666); err != nil {
		b.t.Fatal(err)
	}
}

func tutorialReport(options runtime.Options) func(*testing.T) *reportPage {
	return func(t *testing.T) *reportPage {
		t.Chdir("../examples/tutorial")
		files := []string{"main.c", "dot1.c"}
		program := testenv.Must(clang.Load(t.Context(), files, clang.Options{Clang: testenv.Clang(t)}))(t)
		options.Args = []string{"dot1"}
		return reportOn(t, program, options)
	}
}

// largeReport has over a thousand actors, and more memory events than a page holds.
func largeReport(t *testing.T) *reportPage {
	files := testenv.Must(filepath.Glob("../examples/stm/*.c"))(t)
	program := testenv.Must(clang.Load(t.Context(), files, clang.Options{Clang: testenv.Clang(t)}))(t)
	return reportOn(t, program, runtime.Options{On: runtime.DFG, Args: strings.Fields("stm --arm mixed --threads 2 --commits 100")})
}

const (
	hostileName = `=1+1 "'<img src=x onerror=alert(1)>&amp;{{.}}`
	hostileText = `=A1</script><!--<script>alert("'")</script>` + "\u2028"
)

// hostileReport has that text in the source and the names of a file, a kernel, a region and a racing global.
func hostileReport(t *testing.T) *reportPage {
	source := fmt.Sprintf(`#include <pthread.h>
#include <weft.h>
int shared __asm__(%[1]q);
void kernel(void) __asm__(%[2]q);
WEFT_KERNEL void kernel(void) { shared++; } // %[3]s %[4]s
void *work(void *unused) { kernel(); return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    weft_region_begin(%[1]q);
    kernel();
    weft_region_end(%[1]q);
    return pthread_join(thread, 0);
}
`, hostileText, hostileName, hostileText, hostileName)
	path := filepath.Join(t.TempDir(), hostileName+".c")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	return reportOn(t, load(t, testenv.Clang(t), path), runtime.Options{Args: []string{hostileName}})
}
