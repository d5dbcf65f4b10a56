// Package pulse turns heartbeats into figures: it reads a strap's packets,
// removes artefacts, and measures rate, variability and coherence.
package pulse

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Contact says whether a strap touches the skin.
type Contact int

// What a strap can say of its contact.
const (
	ContactUnknown Contact = iota // the strap cannot tell
	ContactLost
	ContactGood
)

// A Packet is one Bluetooth Heart Rate Measurement (characteristic 0x2A37).
type Packet struct {
	Rate      int // beats a minute
	Contact   Contact
	HasEnergy bool
	Energy    int       // kilojoules
	Intervals []float64 // milliseconds, oldest first
}

const (
	flagWideRate = 1 << iota
	flagContact
	flagKnowsContact
	flagEnergy
	flagIntervals
)

const tickMS = 1000.0 / 1024

// ParsePacket reads a measurement, and refuses one that ends inside a field.
func ParsePacket(data []byte) (Packet, error) {
	cutShort := func(field string) (Packet, error) {
		return Packet{}, fault.Invalid(fmt.Sprintf("a heart-rate packet of length %d is cut short in its %s", len(data), field), "move the strap nearer if this keeps happening")
	}
	if len(data) < 2 || data[0]&flagWideRate != 0 && len(data) < 3 {
		return cutShort("rate")
	}
	flags, rest := data[0], data[2:]
	p := Packet{Rate: int(data[1])}
	if flags&flagWideRate != 0 {
		p.Rate, rest = int(binary.LittleEndian.Uint16(data[1:])), data[3:]
	}
	switch flags & (flagKnowsContact | flagContact) {
	case flagKnowsContact:
		p.Contact = ContactLost
	case flagKnowsContact | flagContact:
		p.Contact = ContactGood
	}
	if flags&flagEnergy != 0 {
		if len(rest) < 2 {
			return cutShort("energy")
		}
		p.HasEnergy, p.Energy, rest = true, int(binary.LittleEndian.Uint16(rest)), rest[2:]
	}
	if flags&flagIntervals == 0 {
		return p, nil
	}
	if len(rest)%2 != 0 {
		return cutShort("intervals")
	}
	for ; len(rest) > 0; rest = rest[2:] {
		p.Intervals = append(p.Intervals, float64(binary.LittleEndian.Uint16(rest))*tickMS)
	}
	return p, nil
}

// Encode writes a packet as a strap would, rounding intervals to 1/1024 s.
func Encode(p Packet) []byte {
	data := []byte{0}
	word := func(value float64) {
		data = binary.LittleEndian.AppendUint16(data, uint16(min(max(math.Round(value), 0), math.MaxUint16)))
	}
	if p.Rate > math.MaxUint8 {
		data[0] |= flagWideRate
		word(float64(p.Rate))
	} else {
		data = append(data, byte(max(p.Rate, 0)))
	}
	if p.Contact != ContactUnknown {
		data[0] |= flagKnowsContact
	}
	if p.Contact == ContactGood {
		data[0] |= flagContact
	}
	if p.HasEnergy {
		data[0] |= flagEnergy
		word(float64(p.Energy))
	}
	for _, interval := range p.Intervals {
		data[0] |= flagIntervals
		word(interval / tickMS)
	}
	return data
}
