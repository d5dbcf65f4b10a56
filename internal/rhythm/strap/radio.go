//go:build linux || windows || (darwin && cgo)

package strap

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"tinygo.org/x/bluetooth"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// One attempt may take this long, as the library's calls can wait for ever.
const patience = time.Minute

type radio struct {
	adapter *bluetooth.Adapter
	wanted  string
}

// Open turns to this computer's Bluetooth. It will connect to a strap whose name
// or address contains wanted, and after that only to the same one.
func Open(wanted string) (Radio, error) {
	if err := bluetooth.DefaultAdapter.Enable(); err != nil {
		return nil, fault.Failed("Bluetooth cannot be used: "+err.Error(), "turn it on, or connect the strap in the web app (`mindful-harness serve`)")
	}
	return &radio{bluetooth.DefaultAdapter, wanted}, nil
}

func (r *radio) Connect(ctx context.Context, notify func([]byte)) (Link, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	type attempt struct {
		link    Link
		address string
		err     error
	}
	done, wanted := make(chan attempt), r.wanted
	go func() {
		var a attempt
		var found bluetooth.ScanResult
		if found, a.err = r.scan(wanted); a.err == nil {
			a.address = found.Address.String()
			a.link.Name = cmp.Or(found.LocalName(), a.address)
			a.link.Close, a.err = r.subscribe(found.Address, notify)
		}
		select {
		case done <- a:
		case <-ctx.Done():
			if a.err == nil {
				a.link.Close()
			}
		}
	}()
	select {
	case a := <-done:
		if a.err == nil {
			r.wanted = a.address // so that a neighbour's strap never takes its place
		}
		return a.link, a.err
	case <-ctx.Done():
		_ = r.adapter.StopScan() // fails only if the scan is over
		return Link{}, errors.New("no strap answered")
	}
}

func (r *radio) scan(wanted string) (found bluetooth.ScanResult, err error) {
	err = r.adapter.Scan(func(a *bluetooth.Adapter, seen bluetooth.ScanResult) {
		label := strings.ToLower(seen.LocalName() + " " + seen.Address.String())
		if seen.HasServiceUUID(bluetooth.ServiceUUIDHeartRate) && strings.Contains(label, strings.ToLower(wanted)) {
			found = seen
			_ = a.StopScan()
		}
	})
	if err == nil && found.AdvertisementPayload == nil {
		err = errors.New("no strap was found")
	}
	return found, err
}

func (r *radio) subscribe(address bluetooth.Address, notify func([]byte)) (hangUp func(), err error) {
	device, err := r.adapter.Connect(address, bluetooth.ConnectionParams{})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = device.Disconnect()
		}
	}()
	services, err := device.DiscoverServices([]bluetooth.UUID{bluetooth.ServiceUUIDHeartRate})
	if err != nil || len(services) == 0 {
		return nil, cmp.Or(err, errors.New("the device has no heart-rate service"))
	}
	found, err := services[0].DiscoverCharacteristics([]bluetooth.UUID{bluetooth.CharacteristicUUIDHeartRateMeasurement})
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, errors.New("the device does not measure heart rate"))
	}
	if err = found[0].EnableNotifications(notify); err != nil {
		return nil, err
	}
	return func() { // both fail on a link that has already dropped
		_ = found[0].EnableNotifications(nil)
		_ = device.Disconnect()
	}, nil
}
