package caches

import "github.com/weft/weft/fabric"

// dram serves requests in the order in which they are made. Neighbouring rows lie in neighbouring banks.
type dram struct {
	DRAMTraffic
	latency, rowMiss uint64
	rowShift         uint8
	bus              channel
	banks            []bank
}

type bank struct {
	openRow uint32
	freeAt  uint64
}

func newDRAM(config fabric.DRAM) dram {
	d := dram{
		latency: uint64(config.Latency), rowMiss: uint64(config.RowMiss), rowShift: log2(config.Row),
		bus: channel{bytesPerCycle: uint64(config.BytesPerCycle)}, banks: make([]bank, config.Banks),
	}
	d.closeRows()
	return d
}

func (d *dram) closeRows() {
	for i := range d.banks {
		d.banks[i].openRow = noTag
	}
}

// serve accepts a request when its turn on the bus begins.
func (d *dram) serve(address, bytes uint32, now uint64) answer {
	row := address >> (d.rowShift & 31)
	b := &d.banks[row&uint32(len(d.banks)-1)]
	now = max(now, b.freeAt)
	if b.openRow != row {
		b.openRow, now = row, now+d.rowMiss
		d.RowMisses++
	}
	start := d.bus.book(now, bytes)
	b.freeAt = d.bus.cycle
	d.Requests++
	d.Bytes += uint64(bytes)
	return answer{accepted: start, ready: start + d.latency}
}
