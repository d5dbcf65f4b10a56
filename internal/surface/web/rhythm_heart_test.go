package web_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/web"
	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
)

// scriptedStrap stands in for Web Bluetooth. Its packets sit inside a larger buffer, as a browser's may.
const scriptedStrap = `(() => {
	const measurement = Object.assign(new EventTarget(), {startNotifications: async () => { window.subscribed = (window.subscribed ?? 0) + 1 }});
	window.strap = Object.assign(new EventTarget(), {gatt: {connect: async () => ({
		getPrimaryService: async name => name == "heart_rate" && {getCharacteristic: async name => name == "heart_rate_measurement" && measurement},
	})}});
	window.beat = hex => {
		measurement.value = new DataView(Uint8Array.from(("ff" + hex).match(/../g), pair => parseInt(pair, 16)).buffer, 1);
		measurement.dispatchEvent(new Event("characteristicvaluechanged"));
	};
	Object.defineProperty(navigator, "bluetooth", {value: {requestDevice: async () => window.strap}});
})()`

func TestABrowserPassesOnAStrapAndReconnects(t *testing.T) {
	var seconds atomic.Int64
	options := vibe.Options{Dir: t.TempDir(), Now: func() time.Time { return time.Date(2026, 12, 21, 9, 0, int(seconds.Load()), 0, time.UTC) }}
	pages := gate.As(newReader(t).app, web.New(web.Options{Now: options.Now, Vibe: options}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seconds.Add(1) // a strap reports once a second
		pages.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	v, err := vibe.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	tab := browsertest.New(t)
	beats := func() { // 60 a minute, each 62.5 ms longer or shorter than the last
		packet := func(ms float64) string {
			return hex.EncodeToString(pulse.Encode(pulse.Packet{Rate: 60, Intervals: []float64{ms}}))
		}
		tab.Eval(fmt.Sprintf("[...Array(75)].forEach(() => { beat(%q); beat(%q) })", packet(968.75), packet(1031.25)))
		tab.Sees("60 beats a minute, variability 62 ms")
	}

	tab.Open(server.URL + "/rhythm")
	tab.Eval(scriptedStrap)
	tab.Click("Connect a heart-rate strap")
	tab.Until("window.subscribed == 1")
	tab.Click("Build")
	tab.Sees("You are in build mode")
	beats()
	tab.Eval(`strap.dispatchEvent(new Event("gattserverdisconnected"))`)
	tab.Sees("out of reach")
	if _, fresh := v.Pulse(); fresh {
		t.Error("a lost strap still gives a reading")
	}
	tab.Until("window.subscribed == 2")
	beats()

	tab.Until(`document.querySelector(".rhythm-heart path")?.getAttribute("d").includes("-62")`)
}
