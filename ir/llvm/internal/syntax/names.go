package syntax

// nameTable numbers the names of one function's values, or of its blocks, in order of first mention.
type nameTable struct {
	named    map[string]int32 // a name's index plus one
	numbered []int32          // the same for small numbers, which most names are
	count    int32
}

// reset forgets every name, in a time that does not depend on how large an earlier function was.
func (t *nameTable) reset() {
	const fewNames = 64
	if len(t.named) > fewNames || t.named == nil {
		t.named = map[string]int32{}
	}
	clear(t.named)
	t.numbered, t.count = t.numbered[:0], 0
}

// intern returns the index of a name. A new one gets the next index.
func (t *nameTable) intern(name string) (index int32, isNew bool) {
	if number, ok := smallNumber(name); ok {
		if missing := number + 1 - len(t.numbered); missing > 0 {
			t.numbered = append(t.numbered, make([]int32, missing)...)
		}
		if known := t.numbered[number]; known != 0 {
			return known - 1, false
		}
		t.numbered[number] = t.count + 1
	} else {
		if known := t.named[name]; known != 0 {
			return known - 1, false
		}
		t.named[name] = t.count + 1
	}
	t.count++
	return t.count - 1, true
}

// smallNumber returns the value of a text of one to five digits.
func smallNumber(text string) (number int, ok bool) {
	const maxDigits = 5
	if len(text) > maxDigits || text == "" {
		return 0, false
	}
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		number = 10*number + int(text[i]-'0')
	}
	return number, true
}

// nodeTable holds something for each metadata node. Compilers number their nodes without gaps,
// but a text need not.
type nodeTable[T any] struct {
	dense  []T
	sparse map[int32]T
}

func (t *nodeTable[T]) at(node int32) T {
	if int(node) < len(t.dense) {
		return t.dense[node]
	}
	return t.sparse[node]
}

func (t *nodeTable[T]) set(node int32, value T) {
	if int(node) < len(t.dense) {
		t.dense[node] = value
		return
	}
	if t.sparse == nil {
		t.sparse = map[int32]T{}
	}
	t.sparse[node] = value
}
