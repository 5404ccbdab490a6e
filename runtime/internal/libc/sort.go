package libc

import "github.com/weft/weft/internal/sim/memory"

func sortFunctions() functions {
	return functions{
		"qsort":   func(c *call) uint64 { return c.sort(c.comparator(c.arg(3))) },
		"qsort_r": func(c *call) uint64 { return c.sort(c.comparator(c.arg(3), c.arg(4))) },
		"bsearch": (*call).bsearch,
	}
}

type comparator func(left, right memory.Address) int32

// comparator calls the program's function, with context after the two elements.
func (c *call) comparator(function memory.Address, context ...uint64) comparator {
	args, results := append([]uint64{null, null}, context...), make([]uint64, 1)
	return func(left, right memory.Address) int32 {
		if c.failed() {
			return 0
		}
		args[0], args[1] = left, right
		c.stop(c.thread.CallAddress(function, args, results))
		return int32(results[0])
	}
}

// sort orders the elements' addresses and then moves each element once.
func (c *call) sort(compare comparator) uint64 {
	base, count, size := c.arg(0), c.arg(1), c.arg(2)
	if count < 2 || len(c.read(base, product(count, size))) == 0 {
		return 0
	}
	elements := make([]memory.Address, count)
	for i := range elements {
		elements[i] = base + uint64(i)*size
	}
	c.mergeSort(elements, make([]memory.Address, count/2), compare)
	sorted := make([]byte, 0, count*size)
	for _, element := range elements {
		sorted = append(sorted, c.read(element, size)...)
	}
	c.write(base, sorted)
	return 0
}

// mergeSort makes the comparisons that glibc makes, in the same order, so even an
// inconsistent comparator gives the native result.
func (c *call) mergeSort(elements, scratch []memory.Address, compare comparator) {
	if len(elements) < 2 || c.failed() {
		return
	}
	half := len(elements) / 2
	c.mergeSort(elements[:half], scratch, compare)
	c.mergeSort(elements[half:], scratch, compare)
	left, right := scratch[:half], elements[half:]
	copy(left, elements)
	for next := 0; len(left) > 0; next++ {
		if len(right) == 0 || compare(left[0], right[0]) <= 0 {
			elements[next], left = left[0], left[1:]
		} else {
			elements[next], right = right[0], right[1:]
		}
	}
}

func (c *call) bsearch() uint64 {
	key, base, size, compare := c.arg(0), c.arg(1), c.arg(3), c.comparator(c.arg(4))
	for low, high := uint64(0), c.arg(2); low < high; {
		middle := low + (high-low)/2
		element := base + middle*size
		switch order := compare(key, element); {
		case order < 0:
			high = middle
		case order > 0:
			low = middle + 1
		default:
			return element
		}
	}
	return null
}
