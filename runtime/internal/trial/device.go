package trial

import (
	"fmt"

	"github.com/weft/weft/sim/device"
)

// Devices returns stand-ins that end a trial, since an embedder's devices must see each access only once.
func Devices(own map[string]device.Device, end func(reason error)) map[string]device.Device {
	standIns := map[string]device.Device{}
	for name := range own {
		standIns[name] = standIn{fmt.Errorf("the program reached the device %s", name), end}
	}
	return standIns
}

type standIn struct {
	reason error
	end    func(reason error)
}

func (s standIn) Read(access device.Access) (uint64, error) { return 0, s.Write(access, 0) }

func (s standIn) Write(device.Access, uint64) error {
	s.end(s.reason)
	return s.reason
}
