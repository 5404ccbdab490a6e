package tick

import "github.com/weft/weft/ir/arith"

// bitCounts counts how many words have had each of the 64 bits set. Word i holds bit i of every count.
type bitCounts [64]uint64

// add counts a word 2^weight times.
func (c *bitCounts) add(word uint64, weight int) {
	for ; word != 0; weight++ {
		c[weight], word = c[weight]^word, c[weight]&word
	}
}

func (c *bitCounts) count(bit uint64) (count uint64) {
	for weight, plane := range c {
		count |= arith.Bool(plane&bit != 0) << weight
	}
	return count
}

// addBatch is add for each word. It takes five operations for each, and no branch.
func (c *bitCounts) addBatch(words *[logBatch]uint64, weight int) {
	var eights [8]uint64
	for i := range eights {
		eights[i] = addEight((*[3]uint64)(c[weight:]), (*[8]uint64)(words[8*i:]))
	}
	c.add(addEight((*[3]uint64)(c[weight+3:]), &eights), weight+6)
}

// addEight adds words to counts of three bits, and returns their carries.
func addEight(planes *[3]uint64, words *[8]uint64) (eights uint64) {
	ones, twosA := addThree(planes[0], words[0], words[1])
	ones, twosB := addThree(ones, words[2], words[3])
	twos, foursA := addThree(planes[1], twosA, twosB)
	ones, twosA = addThree(ones, words[4], words[5])
	ones, twosB = addThree(ones, words[6], words[7])
	twos, foursB := addThree(twos, twosA, twosB)
	planes[0], planes[1] = ones, twos
	planes[2], eights = addThree(planes[2], foursA, foursB)
	return eights
}

func addThree(a, b, c uint64) (sums, carries uint64) { return a ^ b ^ c, a&b | (a^b)&c }
