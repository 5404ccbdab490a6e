package libc

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

// hashFunctions are behind the unordered containers. Hashes and numbers of buckets are
// exactly libstdc++'s, since they decide the order of iteration.
func hashFunctions() functions {
	return functions{
		"_ZSt11_Hash_bytesPKvmm":                                    func(c *call) uint64 { return murmur64A(c.read(c.arg(0), c.arg(1)), c.arg(2)) },
		"_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm":      func(c *call) uint64 { return c.rehashPolicy().grow(c.arg(1)) },
		"_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm": (*call).needsRehash,
	}
}

// murmur64A is Austin Appleby's MurmurHash64A.
func murmur64A(data []byte, seed uint64) uint64 {
	const multiplier = 0xc6a4a7935bd1e995
	fold := func(word uint64) uint64 { return word ^ word>>47 }
	hash := seed ^ uint64(len(data))*multiplier
	for chunk := range slices.Chunk(data, wordSize) {
		var padded [wordSize]byte
		copy(padded[:], chunk)
		word := binary.LittleEndian.Uint64(padded[:])
		if len(chunk) == wordSize {
			word = fold(word*multiplier) * multiplier
		}
		hash = (hash ^ word) * multiplier
	}
	return fold(fold(hash) * multiplier)
}

// rehashPolicy is a container's greatest load factor, and the size past which it must grow.
type rehashPolicy struct {
	call       *call
	loadFactor float64
	capacityAt memory.Address
}

func (c *call) rehashPolicy() rehashPolicy {
	return rehashPolicy{c, arith.F32.Float(c.load(c.arg(0), intSize)), c.arg(0) + wordSize}
}

// wholePart keeps a conversion in range, where it is the same on every machine.
func wholePart(x float64) uint64 {
	if x >= 0 && x < math.MaxInt64 {
		return uint64(x)
	}
	return math.MaxInt64
}

func (p rehashPolicy) setBuckets(count uint64) {
	p.call.store(p.capacityAt, wordSize, wholePart(float64(count)*p.loadFactor))
}

// grow chooses at least so many buckets.
func (p rehashPolicy) grow(least uint64) uint64 {
	if least == 0 {
		return 1
	}
	index, _ := slices.BinarySearch(bucketCounts, least)
	count := bucketCounts[min(index, len(bucketCounts)-1)]
	p.setBuckets(count)
	return count
}

// needsRehash returns the new number of buckets as its second result.
func (c *call) needsRehash() uint64 {
	const firstCapacity = 11
	policy, buckets, elements := c.rehashPolicy(), c.arg(1), c.arg(2)+c.arg(3)
	capacity := c.load(policy.capacityAt, wordSize)
	if elements <= capacity {
		return 0
	}
	if capacity == 0 {
		elements = max(elements, firstCapacity)
	}
	needed := wholePart(float64(elements) / policy.loadFactor)
	if needed < buckets {
		policy.setBuckets(buckets)
		return 0
	}
	c.secondResult = policy.grow(max(needed+1, 2*buckets))
	return 1
}

// bucketCounts ends with the first that no allocation can hold.
var bucketCounts = []uint64{
	2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 103, 109, 113,
	127, 137, 139, 149, 157, 167, 179, 193, 199, 211, 227, 241, 257, 277, 293, 313, 337, 359, 383, 409, 439, 467,
	503, 541, 577, 619, 661, 709, 761, 823, 887, 953, 1031, 1109, 1193, 1289, 1381, 1493, 1613, 1741, 1879, 2029,
	2179, 2357, 2549, 2753, 2971, 3209, 3469, 3739, 4027, 4349, 4703, 5087, 5503, 5953, 6427, 6949, 7517, 8123,
	8783, 9497, 10273, 11113, 12011, 12983, 14033, 15173, 16411, 17749, 19183, 20753, 22447, 24281, 26267, 28411,
	30727, 33223, 35933, 38873, 42043, 45481, 49201, 53201, 57557, 62233, 67307, 72817, 78779, 85229, 92203,
	99733, 107897, 116731, 126271, 136607, 147793, 159871, 172933, 187091, 202409, 218971, 236897, 256279, 277261,
	299951, 324503, 351061, 379787, 410857, 444487, 480881, 520241, 562841, 608903, 658753, 712697, 771049,
	834181, 902483, 976369, 1056323, 1142821, 1236397, 1337629, 1447153, 1565659, 1693859, 1832561, 1982627,
	2144977, 2320627, 2510653, 2716249, 2938679, 3179303, 3439651, 3721303, 4026031, 4355707, 4712381, 5098259,
	5515729, 5967347, 6456007, 6984629, 7556579, 8175383, 8844859, 9569143, 10352717, 11200489, 12117689,
	13109983, 14183539, 15345007, 16601593, 17961079, 19431899, 21023161, 22744717, 24607243, 26622317, 28802401,
	31160981, 33712729, 36473443, 39460231, 42691603, 46187573, 49969847, 54061849, 58488943, 63278561, 68460391,
	74066549, 80131819, 86693767, 93793069, 101473717, 109783337, 118773397, 128499677, 139022417, 150406843,
	162723577, 176048909, 190465427, 206062531, 222936881, 241193053, 260944219, 282312799,
}
