package randnest

import "fmt"

// call is the harness's struct of that name. With n and m up to 48, w up to 60 either way and
// length up to 2,000, every subscript lies within 4,000 of 0.
type call struct {
	at              [3]place
	n, m, w, length int
	watched         int
}

// place is where an array starts.
type place struct{ pool, offset int }

const (
	middle   = 4096 // of a pool
	gridPool = 3
)

func (c call) String() string {
	a, b, other := c.at[0], c.at[1], c.at[2]
	return fmt.Sprintf("{{{%d, %d}, {%d, %d}, {%d, %d}}, %d, %d, %d, %d, %d}",
		a.pool, a.offset, b.pool, b.offset, other.pool, other.offset, c.n, c.m, c.w, c.length, c.watched)
}

func apart() [3]place { return [3]place{{0, middle}, {1, middle}, {2, middle}} }

func (d dice) long() call {
	c := call{at: apart(), n: d.between(20, 33), m: d.between(30, 47), length: d.between(1500, 2000)}
	c.w = max(c.n, c.m) + d.between(5, 12)
	return c
}

func (d dice) short() call {
	c := d.long()
	c.n, c.m, c.length = d.IntN(6), d.IntN(6), d.IntN(9)
	return c
}

func (d dice) overlapping(c call) call {
	c.at[d.between(1, 2)] = place{0, middle + pick(d, 0, 1, -1, 2, -3, c.w, -c.w, 1-c.w, c.w-1)}
	return c
}

// calls returns some that pass each kind of test, and some that fail it.
func (d dice) calls(negativeStride bool) []call {
	cut, touching, tightRows, oddRows, global, thin := d.long(), d.long(), d.long(), d.long(), d.long(), d.long()
	cut.at = [3]place{{0, middle / 2}, {0, 0}, {0, middle}}

	end := pick(d, touching.length, (touching.n-1)*touching.w+touching.m) + d.between(-2, 3)
	first := d.IntN(2)
	touching.at[first], touching.at[1-first] = place{0, 0}, place{0, end}

	tightRows.w = tightRows.m + d.between(-2, 2)
	if oddRows.w = pick(d, 0, 1, 7); negativeStride && d.oneIn(2) {
		oddRows.w = -d.long().w
	}
	global.at[0] = place{gridPool, middle + d.between(-2, 2)}
	if thin.n, thin.m = 48, d.between(1, 5); d.oneIn(2) {
		thin.n, thin.m = thin.m, thin.n
	}
	return []call{d.long(), d.short(), d.overlapping(d.long()), d.overlapping(d.short()), cut, touching, tightRows, oddRows, global, thin}
}

func (d dice) watchedCalls() []call {
	long, short, once := d.long(), d.short(), d.long()
	once.n, once.m, once.length = 1, 1, 1
	long.watched, short.watched, once.watched = 1, 1, 1
	return []call{long, short, once}
}

// boundaryCalls lie just on the wrong side of a test.
func boundaryCalls() []call {
	usual := call{at: apart(), n: 27, m: 37, w: 44, length: 1003}
	same, behind, lastIsFirst, rowsMeet, once, never := usual, usual, usual, usual, usual, usual
	same.at[1] = same.at[0]
	behind.at[1] = place{0, middle - 1}
	lastIsFirst.at[1] = place{0, middle - usual.length + 1}
	rowsMeet.w = usual.m - 1
	once.n, once.m, once.length = 1, 1, 1
	never.m, never.length = 0, 0
	return []call{same, behind, lastIsFirst, rowsMeet, once, never}
}
