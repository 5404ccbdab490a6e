package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// The subtests here use a page as a person would. TestReportInChromium runs them, so that they share its browser.

const (
	wideWindow, narrowWindow = 1440, 640
	windowHeight             = 860

	// inItsPane is true of an element that lies wholly in sight in the pane that scrolls it.
	inItsPane = `((box, pane) => box.left >= pane.left && box.right <= pane.right && box.top >= pane.top && box.bottom <= pane.bottom)
		(e.getBoundingClientRect(), e.closest('.scroller, #source').getBoundingClientRect())`
	inWindowsWidth = `(box => box.width > 0 && box.left >= 0 && box.right <= innerWidth)(e.getBoundingClientRect())`
)

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
	}
}

// expectAll wants some elements to match a selector, and a condition on e to hold for each.
func (b *browser) expectAll(selector, condition string) {
	b.t.Helper()
	if got := b.each(selector, condition); len(got) == 0 || slices.ContainsFunc(got, func(holds string) bool { return holds != "true" }) {
		b.t.Errorf("for %s, %s gives %v", selector, condition, got)
	}
}

func (b *browser) expectCount(selector string, want int) {
	b.t.Helper()
	if got := b.count(selector); got != want {
		b.t.Errorf("%d elements match %s, want %d", got, selector, want)
	}
}

func (b *browser) count(selector string) int { return len(b.each(selector, "0")) }

// tabTo presses Tab until the focus is on an element that a selector matches.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	const mostStops = 40
	for range mostStops {
		if b.press(kb.Tab); b.count(":focus:is("+selector+")") > 0 {
			return
		}
	}
	b.t.Fatalf("Tab does not reach %s", selector)
}

// narrowly shrinks the window for the length of a function.
func (b *browser) narrowly(use func()) {
	b.do(chromedp.EmulateViewport(narrowWindow, windowHeight))
	defer b.do(chromedp.EmulateViewport(wideWindow, windowHeight))
	use()
}

func sampleReport(name string, options runtime.Options) func(*testing.T) *reportPage {
	return func(t *testing.T) *reportPage { return reportOn(t, reportSample(t, name), options) }
}

func shapeReport(kernel string) func(*testing.T) *reportPage {
	return sampleReport("shapes.c", runtime.Options{Kernels: []string{kernel}, Args: []string{"", kernel}})
}

func (b *browser) useTheTutorial(t *testing.T) {
	// The ring of the headline is selected, and its addition fires in every third cycle.
	fills := map[string]bool{}
	b.click("#cycle")
	for range 3 {
		b.press(kb.ArrowRight)
		fills[b.each(`.actor.selected[data-name^="fadd"] .box`, "getComputedStyle(e).fill")[0]] = true
		fills[b.each(".pe.selected .lamp", "getComputedStyle(e).visibility")[0]] = true
	}
	if len(fills) != 4 {
		t.Errorf("a selected actor and its PE look like %v, whether they fire or not", fills)
	}
	b.press(kb.Escape)
	b.expectCount(".selected", 0)

	// The loop's line only counts, whatever its loads and its sum wait for.
	b.expectAll(`.source-line[data-line="3"] .bar`, "/^firing: [\\d,]+$/.test(e.title)")

	b.each("#source", "(e.style.width = '200px', e.scrollLeft = 150)")
	b.expectAll(".source-line .number", inItsPane)

	b.expectAll("#stall-legend", "e.checkVisibility()")
	b.click("#tab-summary")
	b.expectAll("#stall-legend", "!e.checkVisibility()")

	light := b.each("body", "getComputedStyle(e).color")
	b.click("#theme")
	b.reload()
	if slices.Equal(light, b.each("body", "getComputedStyle(e).color")) {
		t.Error("a reload forgets the theme")
	}
	b.each("body", "localStorage.clear()")
}

func (b *browser) useOnlyTheKeyboard(*testing.T) {
	b.tabTo("#tab-memory")
	b.press(kb.ArrowLeft)
	b.expectAll("#panel-kernel", "!e.hidden")
	b.tabTo(".source-line")
	b.tabTo(".actor")
	b.press(kb.End, kb.Enter)
	b.expectCount(".actor.selected:focus", 1)
	b.press(kb.ArrowUp, " ")
	b.expectCount(".actor.selected:focus", 1)
	b.tabTo(".pe")
	b.press(kb.ArrowRight, kb.Enter)
	b.expectCount(".pe.selected:focus", 1)

	// This link replaces itself.
	b.tabTo("#details .link")
	b.press(kb.Enter)
	b.expectCount("#details:focus", 1)

	b.tabTo("#tab-kernel")
	b.press(kb.ArrowRight)
	b.tabTo(".arrow")
	b.press(kb.Home, kb.Enter)
	b.expect(".event.selected", "start thread 1")
	b.tabTo(".event")
	b.press(kb.ArrowDown, kb.Enter)
	b.expect("#event-details b", "thread 0: load acquire flag")
	b.tabTo("#event-details p + p .link")
	b.press(kb.Enter)
	b.expect("#event-details:focus b", "thread 1: store monotonic flag")

	// This one hides its panel.
	b.tabTo("#event-details .link")
	b.press(kb.Enter)
	b.expect("#details:focus", "store_")
}

func (b *browser) useANarrowWindow(*testing.T) {
	b.expectCount(".event.fault", 2)
	b.expectAll(".event.fault", inItsPane)
	b.expectCount(".source-line.fault", 2)
	for _, tab := range []string{"memory", "summary", "kernel"} {
		b.click("#tab-" + tab)
		b.expectAll("html", "e.scrollWidth <= innerWidth")
	}
	b.expectAll("#source, #graph, #fabric, #details, #play", inWindowsWidth)
}

func (b *browser) searchTheEvents(*testing.T) {
	b.click("#tab-memory")
	lastCycle := b.each("#memory [aria-label=Events] > :last-child", "e.ariaLabel.match(/cycle ([\\d,]+)/)[1]")[0]
	b.expect("#memory-note", " to "+lastCycle+", the first")

	b.click(`.source-line[data-line="15"]`)
	b.expect("#event-details b", "last: writes 0 at counter.c:15")
	b.expect("#event-count", "1 of ")
	b.click(`.source-line[data-line="15"]`)
	b.expect("#event-count", "2 of ")
	b.click(`.source-line[data-line="13"]`)
	b.expect("#event-details", "No event of counter.c:13 is on this page.")
	b.expectCount(".event.selected", 0)

	b.each("#event-search", "(e.focus(), e.select())")
	b.press("LAST writes 7")
	b.expect("#event-count", "1 of 1")
	b.expect(".event.selected", "writes 7")
	b.expectAll(".event.selected", inItsPane)

	b.click("#event-cycle")
	b.press("1,500", kb.Enter)
	b.expect("#event-details b", "(cycle 1,50")
	b.press("0", kb.Enter)
	b.expect("#event-details", "--report-window 15000")
}

func (b *browser) followAnOrderingEdge(t *testing.T) {
	b.expect(".actor.critical .reason", "may touch the same bytes of bins")
	// The pointers have restrict, and the conflict is within one array.
	if advice := b.text(".advice"); strings.Contains(advice, "restrict") {
		t.Errorf("the page advises %q", advice)
	}
	b.click("#zoom-whole")
	b.tabTo(".edge.order")
	for range b.count(".edge.order") {
		if b.press(kb.ArrowRight); strings.HasPrefix(b.text(".edge:focus title"), "load") {
			break
		}
	}
	b.expectAll(".edge:focus title", "/^load_\\d+ waits for store_\\d+/.test(e.textContent)")
	b.click(".edge:focus .target")
	b.expect("#details", "until the end of store_")
	b.expect("#details", "at histogram.c:8, in an earlier iteration")
}

func (b *browser) exploreCopies(t *testing.T) {
	const ring = ".actor.selected"
	folded := b.count(".actor")
	b.expect(".loop-titles", " loops at shapes.c:10")
	b.expectAll(ring, inItsPane)

	b.click("#fold")
	if all := b.count(".actor"); all < 120 || all < 3*folded {
		t.Errorf("folding makes %d boxes of %d", folded, all)
	}
	b.click(".finding:last-child .cause")
	b.expectAll(ring, inItsPane)
	const width = "parseFloat(getComputedStyle(e).strokeWidth)"
	b.expectAll(".edge.critical.selected", width+" > 3")
	b.expectAll(".edge.critical:not(.selected)", width+" < 1.5")

	b.click("#zoom-whole")
	b.expectAll(".actor", inItsPane)
	b.click("#zoom-fit")
	b.expectAll(ring, inItsPane+" && e.getBoundingClientRect().height > 15")

	before := b.each(ring, "e.dataset.name")
	at := b.pointOn(ring)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]-40, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, at[0], at[1]-40, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	if after := b.each(ring, "e.dataset.name"); !slices.Equal(before, after) {
		t.Errorf("a drag changes the selection from %v to %v", before, after)
	}

	b.press(kb.Escape)
	b.each("#loop", "e.focus()")
	b.press(kb.ArrowDown, kb.ArrowDown)
	b.expectAll("#loop", "e.selectedIndex === 2")
	b.expect("#details h3", b.text("#loop :checked"))
}

func comparisonReport(t *testing.T) *reportPage {
	program := load(t, testenv.Clang(t), "../examples/histogram/histogram.ll")
	_, stats := run(t, program, runtime.Options{Profile: true, Fabric: openFabric(t, "mesh8x8", "memory.load_latency=20")})
	before := testenv.Must(runtime.ParseSavedRun(hostileText, testenv.Must(json.Marshal(stats))(t)))(t)
	after := testenv.Must(runtime.ParseSavedRun("after.html", reportOn(t, program, runtime.Options{}).html))(t)
	var html bytes.Buffer
	if err := runtime.Compare(before, after).WriteReport(&html); err != nil {
		t.Fatal(err)
	}
	return parseReport(t, html.Bytes())
}

func (b *browser) useThePages() {
	b.visit("the tutorial", tutorialReport(runtime.Options{}), b.useTheTutorial)
	race := func(t *testing.T) *reportPage {
		return reportOn(t, load(t, testenv.Clang(t), "../examples/tutorial/mailbox.c"), runtime.Options{})
	}
	b.visit("keyboard", race, b.useOnlyTheKeyboard)
	b.narrowly(func() {
		b.visit("narrow window with four threads", sampleReport("counter.c", runtime.Options{Args: []string{"", "0", "race"}}), func(*testing.T) {
			b.expectAll(".event.fault", inWindowsWidth)
		})
		b.visit("narrow window", race, b.useANarrowWindow)
	})
	b.visit("search", sampleReport("counter.c", runtime.Options{Args: []string{"", "300"}}), b.searchTheEvents)
	b.visit("ordering edge", func(t *testing.T) *reportPage {
		return reportOn(t, load(t, "", "../examples/histogram/histogram.ll"), runtime.Options{NoOptimise: true})
	}, b.followAnOrderingEdge)
	b.visit("copies", shapeReport("search"), b.exploreCopies)

	b.visit("below the bound", shapeReport("rarely"), func(*testing.T) {
		b.expect("#panel-summary .surprise", "slowest arm")
	})
	failures := map[string]func(*testing.T) *reportPage{
		"argc == 1": sampleReport("assertion.c", runtime.Options{Args: []string{"", "early"}}),
		"seen == 1": func(t *testing.T) *reportPage { return checkReportOn(t, reportSample(t, "assertion.c")) },
	}
	for condition, page := range failures {
		b.visit("assertion", page, func(*testing.T) {
			b.expect(".source-line.fault.selected", fmt.Sprintf("assert(%s)", condition))
			b.expectAll(".source-line.fault", "e.checkVisibility()")
		})
	}
	b.visit("comparison", comparisonReport, func(*testing.T) {
		b.expect("#findings", "times as fast")
		b.expect("#panel-comparison .legend", hostileText)
		b.expect("#panel-comparison tr:has(.prose):has(.faster)", "histogram.c:7 in kernel")
	})
	b.visit("hot loops", sampleReport("shapes.c", runtime.Options{Args: []string{"", "rarely"}}), func(*testing.T) {
		b.expect("#panel-summary", "shapes.c:24 in rarely")
	})
}
